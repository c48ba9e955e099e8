package price

import (
	_ "embed"
	"encoding/csv"
	"strconv"
	"strings"
	"sync"
)

//go:embed prices.csv
var pricesCSV string

// hoursInAMonth is a twelfth of a year, as in AWS's own calculator.
const hoursInAMonth = 730

// cell is a place in the table.
type cell struct{ item, region string }

// rates is what one unit costs a month. The table is part of the program, so a fault in it is a bug.
var rates = sync.OnceValue(func() map[cell]float64 {
	reader := csv.NewReader(strings.NewReader(pricesCSV))
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil {
		panic(err)
	}
	regions, monthly := rows[0][2:], map[cell]float64{}
	for _, row := range rows[1:] {
		item, per := row[0], row[1]
		for i, text := range row[2:] {
			if text == "" {
				continue
			}
			usd, err := strconv.ParseFloat(text, 64)
			if err != nil {
				panic(err)
			}
			if per == "hour" {
				usd *= hoursInAMonth
			}
			monthly[cell{item, regions[i]}] = usd
		}
	}
	return monthly
})

// cost is what so many units of an item cost a month.
func cost(item, region string, units float64) (usd float64, known bool) {
	rate, known := rates()[cell{item, region}]
	return rate * units, known
}
