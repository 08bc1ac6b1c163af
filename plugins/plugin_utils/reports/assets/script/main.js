// The address holds the filters and the open host. Controls and sections follow it, so Back and Forward restore both.

const FIELDS = ["search", "group", "severity", "cure"], FILTERS = [...FIELDS, "status"];
const drawn = { filters: null, host: null, result: null };
let isTyping = false, timer;

function stateAt(hash) {
  const given = new URLSearchParams(hash.slice(1).replaceAll("+", "%2B"));
  return Object.fromEntries([...FILTERS, "host"].map(key => [key, given.get(key) ?? ""]));
}

function show() {
  const state = stateAt(location.hash);
  for (const id of FIELDS) if (byId(id).value !== state[id]) byId(id).value = state[id];
  // A link may name a group or status that this report lacks. What no control can show filters nothing.
  for (const id of FIELDS) if (byId(id).selectedIndex < 0) byId(id).value = state[id] = "";
  if (!Object.hasOwn(data.totals, state.status)) state.status = "";
  const filters = JSON.stringify(FILTERS.map(key => state[key])), isNew = filters !== drawn.filters;
  if (isNew) drawn.result = drawOverview({ ...state, group: [...memberships.keys()].find(group => printable(group) === state.group) });
  if (isNew && state.search) revealAnswer();
  if (state.host !== drawn.host) showHost(state.host);
  Object.assign(drawn, { filters, host: state.host });
}

// The keystrokes of one search make one step in the history.
function go(change, byTyping = false) {
  clearTimeout(timer);
  const state = { ...stateAt(location.hash), ...Object.fromEntries(FIELDS.map(id => [id, byId(id).value])), ...change };
  const hash = Object.entries(state).filter(([, value]) => value).map(([key, value]) => `${key}=${encodeURIComponent(value.toWellFormed())}`).join("&");
  const url = location.href.split("#")[0] + (hash && `#${hash}`);
  if (url !== location.href) history[byTyping && isTyping ? "replaceState" : "pushState"](null, "", url);
  isTyping = byTyping;
  show();
}

function setUpFilters() {
  const items = data.folds.flatMap(fold => fold.items);
  const choices = {
    group: [...memberships.keys()].sort(naturally), cure: distinct(items.map(item => item.cure)).sort(),
    severity: LABELS.filter(label => items.some(item => item.label === label)),
  };
  for (const [id, values] of Object.entries(choices)) {
    for (const value of values) byId(id).append(make("option", { value }, value));
    byId(id).onchange = () => go({});
  }
  fill("totals", Object.entries(data.totals).map(([status, count]) => button([make("b", {}), make("span", {}, spaced(status))],
    () => go({ status: stateAt(location.hash).status === status ? "" : status }), { class: status, value: status, ...(!count && { disabled: "" }) })));
  byId("search").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(go, 120, {}, true);
  };
  byId("clear").onclick = () => go(Object.fromEntries(FILTERS.map(key => [key, ""])));
  byId("filters").onsubmit = event => {
    event.preventDefault();
    go({}, true);
    const { members, isFiltered } = drawn.result;
    isTyping = false;
    if (isFiltered && members.length === 1) go({ host: printable(members[0].name) });
  };
}

// A link's own address has no filters, so that it can be shared. Followed here, it keeps them.
function followLink(event) {
  const hash = event.target.closest("a[href^='#']")?.hash;
  if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(Object.entries(stateAt(hash)).filter(([, value]) => value)));
}

for (const [id, note] of Object.entries(data.header)) if (note.places.length) byId(id).after(hostList(hostsAt(note.places)));
setUpFilters();
byId("plain").remove();
document.querySelector("main").hidden = false;
byId("map").onkeydown = moveInMap;
byId("host").onclose = () => { if (!byId("host").open && drawn.host) go({ host: "" }); };
addEventListener("click", followLink);
for (const name of ["popstate", "pageshow"]) {
  addEventListener(name, event => {
    if (event.persisted === false) return;
    clearTimeout(timer);
    isTyping = false;
    show();
  });
}
addEventListener("beforeprint", () => document.querySelectorAll("button.more").forEach(more => more.extend(Infinity)));
addEventListener("keydown", event => {
  if (event.key !== "/" || event.target === byId("search") || byId("host").open) return;
  event.preventDefault();
  byId("search").focus();
  byId("search").select();
});
show();
