// A list of hosts, which can be opened whole and copied.

const MOST_LINKED = 6, MOST_IN_RANGES = 200;
const address = host => `#host=${encodeURIComponent(printable(host.name))}`;
const hostLink = host => host.status ? make("a", { href: address(host) }, host.name) : make("span", {}, host.name);
const hostLinks = members => make("p", { class: "links" }, members.map((host, index) => [index && " ", hostLink(host)]));
const namesOf = members => members.map(host => host.name);
const hostsAt = places => places.map(([host]) => host);

function limitButton(members) {
  return copyButton("Copy --limit", `Copy ${counted(members.length, "host")} for ansible-playbook`, () => limit(namesOf(members)));
}

function wholeList(members) {
  return make("div", { class: "whole" }, hostLinks(members), make("code", {}, limit(namesOf(members))));
}

// The content is made when it is first opened.
function disclosure(attributes, summary, contentOf) {
  const details = make("details", attributes, summary);
  details.addEventListener("toggle", () => details.append(contentOf()), { once: true });
  return details;
}

function hostList(members) {
  if (!members.length) return null;
  if (members.length <= MOST_LINKED) {
    return make("div", { class: "hosts" }, hostLinks(members), limitButton(members));
  }
  const gist = ranges(namesOf(members.slice(0, MOST_IN_RANGES))) + (members.length > MOST_IN_RANGES ? " \u2026" : "");
  const summary = make("summary", {}, counted(members.length, "host"), soft(` ${gist}`));
  return make("div", { class: "hosts" }, disclosure({}, summary, () => wholeList(members)), limitButton(members));
}

// Devices are named only if they are few, and the same on each host.
function devicesAt(places) {
  const lists = places.map(([, devices]) => devices), count = lists.reduce((sum, own) => sum + own.length, 0);
  if (!count) return "";
  return lists[0].length <= 2 && lists.every(own => `${own}` === `${lists[0]}`) ? lists[0].join(", ") : counted(count, "device");
}
