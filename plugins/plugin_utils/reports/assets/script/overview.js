// Draws every section from the hosts that the filters leave.

function drawTotals(counts, chosen) {
  for (const total of byId("totals").children) {
    total.firstChild.textContent = numeral(counts.get(total.value)?.length ?? 0);
    total.setAttribute("aria-pressed", total.value === chosen);
  }
}

function drawMatches({ members, folds, isFiltered }) {
  const found = `Filtered to ${counted(members.length, "host")} and ${counted(folds.length, "finding")}.`;
  byId("matches").textContent = !isFiltered ? "" : members.length ? found : "No host matches.";
  fill("matched", isFiltered && hostList(members));
}

function drawContents() {
  const sections = [...byId("results").querySelectorAll("section")];
  fill("contents", sections.map(one => button(one.getAttribute("aria-label").split(/[,:]| of \d/)[0], () => {
    one.tabIndex = -1;
    one.focus({ preventScroll: true });
    one.scrollIntoView();
  })));
}

function drawOverview(filters) {
  const result = narrowed(filters), { members, folds, shown, isFiltered } = result;
  drawTotals(result.counts, filters.status);
  drawMatches(result);
  fill("answers", drawSections("top", result));
  drawMap(members, filters.group);
  drawChart(members);
  fill("plan", drawSections("plan", result));
  fill("predicted", drawPrediction(members), drawSections("predicted", result));
  fill("findings", folds.length ? paged(folds, drawFold) : soft(isFiltered ? "No finding matches." : "None."));
  fill("peers", drawOutliers(members), drawBandwidth(members));
  fill("news", drawSections("news", result));
  fill("costs", accounts.map(account => drawAccount(account, shown)));
  // Whoever searches wants the findings first.
  const leads = Boolean(filters.search.trim() || filters.severity || filters.cure) && folds.length > 0;
  byId(leads ? "answers" : "peers").before(byId("findings").parentNode);
  byId("overview").classList.toggle("wide", members.length > 4 * MOST_NAMED);
  byId("results").classList.toggle("filtered", isFiltered);
  drawContents();
  return result;
}

// Scrolls only if the answer would begin above the screen, or in its lower half.
function revealAnswer() {
  const gap = byId("results").getBoundingClientRect().top - byId("filters").offsetHeight;
  if (gap < 0 || byId("results").querySelector("section").getBoundingClientRect().top > innerHeight / 2) scrollBy(0, gap);
}
