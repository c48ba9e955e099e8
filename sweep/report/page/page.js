"use strict";

// The page is whole without this script, which only filters the table and traces arrows.

const form = document.querySelector("#filter");
if (form) {
  const body = document.querySelector("#resources tbody");
  const more = document.querySelector("#more");
  const page = Number(body.dataset.page);
  const rows = Array.from(body.rows, (element) => ({
    element,
    text: `${element.textContent} ${element.dataset.id}`.toLowerCase(),
    section: element.cells[0].textContent,
    kind: element.cells[1].textContent,
    clusters: Array.from(element.cells[3].querySelectorAll("div"), (name) => name.textContent),
    usd: Number(element.dataset.usd ?? 0),
    unpriced: element.dataset.usd === undefined,
  }));
  let chosen = null; // the rows of the box that was chosen in a graph
  let matching = rows;

  const show = (limit) => {
    body.replaceChildren(...matching.slice(0, limit).map((row) => Object.assign(row.element, { hidden: false })));
    more.hidden = matching.length <= limit;
    more.textContent = `Show more (${(matching.length - limit).toLocaleString("en")} left)`;
  };

  const filter = () => {
    const { words, section, kind, cluster, dearest } = form.elements;
    const wanted = words.value.toLowerCase().split(/\s+/);
    matching = (chosen ?? rows).filter((row) =>
      wanted.every((word) => row.text.includes(word)) &&
      (!section.value || row.section === section.value) &&
      (!kind.value || row.kind === kind.value) &&
      (!cluster.value || row.clusters.includes(cluster.value)));
    if (dearest.checked) matching.sort((a, b) => b.usd - a.usd);

    const usd = matching.reduce((sum, row) => sum + row.usd, 0);
    const unpriced = matching.filter((row) => row.unpriced).length;
    document.querySelector("#count").textContent = [
      `${matching.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`,
      chosen && "chosen in the graph",
      usd > 0 && `about ${usd.toLocaleString("en", { style: "currency", currency: "USD" })} a month`,
      unpriced > 0 && `${unpriced.toLocaleString("en")} whose price is not known`,
    ].filter(Boolean).join(" · ");
    show(page);
  };

  // Each link to the table, and the Clear button, starts the filter afresh.
  const restart = (link) => {
    const { words, section, kind, cluster } = form.elements;
    words.value = "";
    kind.value = link.kind ?? "";
    section.value = link.section ?? "";
    cluster.value = link.cluster ?? "";
    chosen = link.rows?.split(" ").map((place) => rows[place]);
    filter();
  };

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    restart({});
  });
  more.addEventListener("click", () => show(body.rows.length * 3));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href='#resources']");
    if (link) restart(link.dataset);
  });
  addEventListener("beforeprint", () => show(Infinity));
  filter();
}

for (const picture of document.querySelectorAll(".canvas svg")) {
  const trace = (event) => {
    const box = event.target.closest(".box")?.dataset.box;
    for (const line of picture.querySelectorAll(".line")) {
      line.classList.toggle("near", line.dataset.from === box || line.dataset.to === box);
    }
  };
  picture.addEventListener("pointerover", trace);
  picture.addEventListener("focusin", trace);
}
