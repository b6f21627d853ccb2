"use strict";

// With this class the style hides every job until it is "shown", so that a page of 10,000 lays out only a few.
document.documentElement.classList.add("scripted");

document.addEventListener("DOMContentLoaded", () => {
  const byId = id => document.getElementById(id);
  const form = byId("filters");
  const numberOf = id => Number(id.replace(/^#?j/, ""));

  const jobs = [];
  for (const element of document.querySelectorAll(".job")) {
    jobs[numberOf(element.id)] = {element, status: element.dataset.status, device: element.dataset.device, matches: true};
  }

  // An item is a job, a row of a table or a figure. It is in view if one of its jobs matches.
  const sections = [...document.querySelectorAll("[data-page]")].map(element => ({
    element,
    page: Number(element.dataset.page),
    more: element.querySelector(".more"),
    items: [...element.querySelectorAll(".job, [data-jobs]")].map(item => ({
      element: item,
      jobs: (item.dataset.jobs ?? item.id).split(" ").map(id => jobs[numberOf(id)]),
    })),
  }));

  function show(section, limit) {
    let matching = 0;
    for (const item of section.items) {
      const shown = item.jobs.some(job => job.matches) && ++matching <= limit;
      item.element.classList.toggle("shown", shown);
      if (shown) {
        for (const cell of item.element.querySelectorAll(".grid a")) {
          cell.classList.toggle("dim", !jobs[numberOf(cell.hash)].matches);
        }
      }
    }
    section.limit = limit;
    section.element.hidden = matching === 0;
    section.more.hidden = matching <= limit;
    section.more.textContent = `Show more (${(matching - limit).toLocaleString("en")} left)`;
  }

  // textOf leaves out the page's own words, which every job has. In a transcript, what was printed follows a bar.
  function textOf(element) {
    const parts = [...element.querySelectorAll("summary strong, summary em, .output, .callout")].map(part => part.textContent);
    const printed = element.querySelector(".transcript")?.textContent.match(/(?<=^ {10}\| ).*/gm) ?? [];
    return [element.dataset.keywords].concat(parts, printed).join("\n").toLowerCase();
  }

  function filter() {
    const statuses = new FormData(form).getAll("status");
    const device = byId("device").value;
    const words = byId("text").value.toLowerCase().split(/\s+/).filter(Boolean);
    const hasWord = job => word => (job.text ??= textOf(job.element)).includes(word);
    for (const job of jobs) {
      job.matches = (statuses.length === 0 || statuses.includes(job.status)) &&
        (device === "" || device === job.device) && words.every(hasWord(job));
    }
    sections.forEach(section => show(section, section.page));
    byId("clear").disabled = statuses.length === 0 && device === "" && byId("text").value === "";
    const count = jobs.filter(job => job.matches).length;
    byId("matches").textContent = `${count.toLocaleString("en")} of ${jobs.length.toLocaleString("en")} job${jobs.length === 1 ? "" : "s"}`;
  }

  function clear() {
    form.reset();
    filter();
  }

  // reveal opens the job that a link names, even one that the filter or the paging hides.
  function reveal(hash) {
    const element = /^#j\d+$/.test(hash) && jobs[numberOf(hash)]?.element;
    if (element) {
      element.closest("section").hidden = false;
      element.classList.add("shown");
      element.open = true;
      element.scrollIntoView();
      element.querySelector("summary").focus({preventScroll: true});
    }
  }

  for (const section of sections) {
    section.more.addEventListener("click", () => show(section, section.limit * 3));
  }
  form.addEventListener("input", filter);
  byId("clear").addEventListener("click", () => {
    clear();
    byId("text").focus({preventScroll: true}); // the button is disabled now
  });
  form.addEventListener("submit", event => event.preventDefault());
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("click", event => reveal(event.target.closest("a")?.hash ?? "")); // the hash may be the same as before
  addEventListener("keydown", event => {
    if (event.key === "/" && event.target !== byId("text")) {
      event.preventDefault();
      byId("text").focus();
    } else if (event.key === "Escape" && !byId("clear").disabled) {
      clear();
    }
  });
  const bar = document.querySelector("nav");
  const measureBar = () => document.documentElement.style.setProperty("--bar-height", `${bar.offsetHeight}px`);
  new ResizeObserver(measureBar).observe(bar);
  addEventListener("pageshow", () => { // by now the browser has put back the form's values
    filter();
    reveal(location.hash);
  }, {once: true});
  form.hidden = false;
});
