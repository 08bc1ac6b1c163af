// The sections that page.py words: answers, outcomes, the plan, its waves and its predicted verdict, images and news.

// What is left of a note under the filters. One that is about no host shows only when nothing is filtered.
function narrowedNote(note, shown) {
  const places = note.places.filter(([host]) => shown.has(host));
  return (places.length || (!note.places.length && shown.has(null))) && { ...note, places };
}

function drawNote({ tone, word, title, text, link, places }) {
  return make("div", { class: "entry" },
    title && make("h3", {}, word && badge(tone, word), title, " ", soft(devicesAt(places))),
    text && make("p", {}, !title && word && badge(tone, word), text, link && source(link)), hostList(hostsAt(places)));
}

function drawSentence(note, shown) {
  const own = note.places.length ? narrowedNote(note, shown) : note;
  return own && make("div", {}, make("p", {}, own.text), hostList(hostsAt(own.places)));
}

function drawSections(place, { shown, isFiltered }) {
  return data.sections.filter(one => one.place === place).map(({ title, lead, notes }) => {
    const own = notes.map(note => narrowedNote(note, shown)).filter(Boolean);
    const hasCounts = place === "top" && own.some(note => !note.title && !note.word);
    const scope = !isFiltered ? lead : lead ? `In the whole run: ${lead}` : hasCounts && "The counts are those of the whole run.";
    return (own.length || (lead && !isFiltered)) && section(title, scope, paged(own, drawNote, 8));
  });
}

// A host without a plan keeps its status.
function drawPrediction(members) {
  const planned = members.filter(host => host.predicted !== undefined), statuses = Object.keys(data.totals);
  if (!planned.length) return null;
  const after = host => pool[host.predicted]?.[0] ?? host.status;
  const row = (name, statusOf) => {
    const own = grouped(members, statusOf), counts = statuses.filter(one => own.has(one)).map(one => [one, own.get(one).length]);
    return make("div", { class: "bar" }, make("b", {}, name), meter(counts, members.length),
      make("span", {}, counts.map(([status, count]) => `${numeral(count)} ${spaced(status)}`).join(", ")));
  };
  const outcomes = grouped(planned, after), left = members.filter(host => host.predicted === undefined && needsAttention(host));
  return section("Predicted verdict", null, make("div", { class: "prediction" }, row("Now", host => host.status), row("Afterwards", after)),
    statuses.filter(status => outcomes.has(status)).map(status => make("div", { class: "entry" },
      make("h3", {}, badge(status, spaced(status)), "after their plan"), hostList(outcomes.get(status)))),
    left.length && make("div", { class: "entry" }, make("h3", {}, "Still to look at, with no plan"), hostList(left)));
}
