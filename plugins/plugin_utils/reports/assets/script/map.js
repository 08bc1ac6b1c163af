// The map of hosts by group.

const MOST_NAMED = 100, MOST_NAMED_IN_DENSE = 60, LARGE_GROUP = 200;

// A host is drawn once, in the smallest of its groups: its rack, as a rule.
const smallest = host => host.home ??= host.groups.toSorted((a, b) => memberships.get(a).length - memberships.get(b).length)[0] ?? "";

// Cells are kept, since making thousands anew would slow each search.
function cell(host, isNamed) {
  const cells = host.cells ??= [];
  if (!cells[Number(isNamed)]) {
    const isWarned = host.status === "compliant" && findingsOf(host).some(([found]) => found.label === "warning");
    const title = `${host.name}: ${spaced(host.status)}${isWarned ? ", with warnings" : ""}`;
    const kinds = [host.status, isWarned && "warned", !isNamed && "dot"].filter(Boolean).join(" ");
    cells[Number(isNamed)] = make("a", { href: address(host), class: kinds, title, "aria-label": title, tabindex: -1 }, isNamed && host.name);
  }
  return cells[Number(isNamed)];
}

function drawMap(members, chosen) {
  const troubled = members.filter(needsAttention), dense = members.length > MOST_NAMED;
  const isNamed = host => !dense || (troubled.length <= MOST_NAMED_IN_DENSE && needsAttention(host));
  const groups = [...grouped(members, host => chosen || smallest(host))].sort(([a], [b]) => !a - !b || naturally(a, b));
  const blocks = groups.map(([name, own]) => {
    const count = own.filter(needsAttention).length;
    const title = name ? make("a", { href: `#group=${encodeURIComponent(printable(name))}`, tabindex: -1 }, name) : "ungrouped";
    return make("div", { class: own.length > LARGE_GROUP ? "group large" : "group" },
      make("h3", {}, title, soft(` ${counted(own.length, "host")}${count ? `, ${numeral(count)} to look at` : ""}`)),
      make("div", { class: "cells" }, own.map(host => cell(host, isNamed(host)))));
  });
  byId("map").querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  fill("map", make("div", { class: dense ? "dense" : "" }, blocks.length ? blocks : soft("No host matches.")));
  byId("map").querySelector(".cells a")?.setAttribute("tabindex", 0);
  fill("troubled", troubled.length && [soft("To look at:"), hostList(troubled)]);
}

// The map is one stop for the Tab key. The arrows move within it: sideways by host, up and down by group.
function moveInMap(event) {
  const cells = [...byId("map").querySelectorAll(".cells a")], index = cells.indexOf(event.target);
  if (index < 0) return;
  const group = event.target.closest(".group");
  const next = {
    ArrowLeft: cells[index - 1], ArrowRight: cells[index + 1], Home: cells[0], End: cells.at(-1),
    ArrowUp: group.previousSibling?.querySelector(".cells a"), ArrowDown: group.nextSibling?.querySelector(".cells a"),
  }[event.key];
  if (!next || event.altKey) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}
