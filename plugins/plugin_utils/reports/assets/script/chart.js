// The firmware of each board. A card's colour is the verdict on its version, and what the plan does with it.

const CARD_STATES = {
  noncompliant: "error", unknown: "unknown", "to be replaced": "warning", waived: "waived",
  "without a policy": "plain", "with warnings": "good", compliant: "good",
};
const judgesVersion = found => found.rule !== "firmware-skew" && (found.cure === "firmware" || found.rule.startsWith("firmware-"));

function judgedCards(host) {
  const findings = findingsOf(host).filter(([found]) => judgesVersion(found));
  const flashes = stepsOf(host).filter(step => step.action === "firmware" && step.state !== "done");
  return cardsOf(host).filter(card => card.charted).map(card => {
    const labels = findings.filter(([, devices]) => devices.includes(card.device)).map(([found]) => found.label);
    const flash = flashes.find(step => step.device === card.device && step.to !== card.running);
    const next = flash?.to && `${flash.to}${flash.state === "blocked" ? " (blocked)" : ""}`;
    const applies = {
      noncompliant: labels.includes("error"), unknown: labels.includes("unknown") || !card.running, "to be replaced": next,
      waived: labels.includes("waived"), "without a policy": !card.wanted, "with warnings": labels.includes("warning"), compliant: true,
    };
    const state = Object.keys(CARD_STATES).find(one => applies[one]);
    const [wanted, isMinimum] = (card.wanted ?? "").split(" ");
    return { ...card, state, next, aim: wanted && wanted !== "auto" && [wanted, isMinimum ? "minimum" : "target"] };
  });
}

// Like hosts are judged once.
const kindOf = host => host.kind ??= `${host.cards} ${host.steps} ${host.findings}`;

function boardsOf(members) {
  const boards = new Map();
  for (const alike of grouped(members, kindOf).values()) {
    for (const card of judgedCards(alike[0])) {
      const key = `${card.board} ${card.model}`;
      if (!boards.has(key)) boards.set(key, { ...card, total: 0, versions: new Map() });
      const board = boards.get(key);
      const version = name => board.versions.get(name)
        ?? board.versions.set(name, { name, cards: {}, kinds: new Set(), marks: new Set(), next: new Set() }).get(name);
      const own = version(card.running ?? "");
      board.total += alike.length;
      own.cards[card.state] = (own.cards[card.state] ?? 0) + alike.length;
      own.kinds.add(kindOf(alike[0]));
      if (card.next) own.next.add(card.next);
      if (card.aim) version(card.aim[0]).marks.add(card.aim[1]);
    }
  }
  return [...boards.values()].sort((a, b) => b.versions.size - a.versions.size || naturally(a.board, b.board));
}

function drawVersion({ name, cards, kinds, marks, next }, total, members) {
  const states = Object.keys(CARD_STATES).filter(state => cards[state]);
  const words = states.map(state => `${counted(cards[state], "card")} ${state}`).join(", ") || (members.length < hosts.length ? "no card of these hosts" : "no card");
  const parts = [
    make("code", {}, name || "unread"), meter(states.map(state => [CARD_STATES[state], cards[state]]), total),
    make("span", {}, [...marks].map(mark => badge("plain", mark)), words, next.size && [" ", soft(`\u2192 ${[...next].join(", ")}`)]),
  ];
  if (!states.length) return make("div", { class: "bar" }, parts);
  return disclosure({}, make("summary", { class: "bar" }, parts), () => {
    const own = members.filter(host => kinds.has(kindOf(host)));
    return make("div", { class: "hosts" }, wholeList(own), limitButton(own));
  });
}

function drawChart(members) {
  const draw = ({ board, model, total, versions }) => make("div", { class: "board" }, make("h3", {}, board, soft(` ${model}`)),
    [...versions.values()].sort((a, b) => naturally(b.name, a.name)).map(version => drawVersion(version, total, members)));
  const boards = boardsOf(members);
  fill("spread", boards.length ? paged(boards, draw) : soft(members.length ? "No card's board is known." : "No host matches."));
}
