"use strict";
const byId = (id) => document.getElementById(id);
const { cards: CARDS, sources: SOURCES, games } = JSON.parse(byId("data").textContent);
const [CHOPSTICKS, PUDDING] = ["chopsticks", "pudding"].map((name) => CARDS.indexOf(name));
const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);
const CLOSE = 0.9;
let game, moments, step;

// Strings become text nodes, so a name is never read as markup.
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children);
  return made;
}

// One moment for each deal, and one after each turn.
function momentsOf({ rounds, points, names }) {
  const all = [], scored = [], past = [];
  let puddings = names.map(() => 0), turnsPlayed = 0;
  rounds.forEach(({ hands, turns, advice }, round) => {
    const kept = puddings;
    let tables = names.map(() => []);
    const note = (turn, now) => all.push({
      round, turn, hands, tables, puddings, laid: turns[turn - 1], next: turns[turn],
      points: [...scored, now], advice: advice?.[turn], kept, past: [...past],
    });
    note(0, names.map(() => SOURCES.map(() => 0)));
    turns.forEach((laid, turn) => {
      past.push({ hands, laid });
      const left = hands.map((hand, seat) => {
        const rest = laid[seat].reduce(without, hand);
        return laid[seat].length > 1 ? [...rest, CHOPSTICKS] : rest;
      });
      hands = left.map((_, seat) => left[(seat + 1) % left.length]);
      tables = tables.map((table, seat) =>
        [...(laid[seat].length > 1 ? without(table, CHOPSTICKS) : table), ...laid[seat]]);
      puddings = puddings.map((count, seat) => count + laid[seat].filter((c) => c === PUDDING).length);
      note(turn + 1, points[turnsPlayed++]);
    });
    scored.push(points[turnsPlayed - 1]);
  });
  return all;
}

function without(cards, card) {
  const place = cards.indexOf(card);
  return cards.filter((_, index) => index !== place);
}

function cardRow(label, cards, marked, mark) {
  const drawn = cards.map((card, index) => {
    const drawing = byId("drawing").content.cloneNode(true);
    drawing.querySelector("use").setAttribute("href", `#${CARDS[card]}`);
    return element("div", `card ${CARDS[card]} ${marked(index) ? mark : ""}`, drawing, CARDS[card]);
  });
  return [element("p", "label", label), element("div", `cards ${mark}-row`, ...drawn)];
}

function pointsTable(byRound) {
  const row = (name, cells) => element("tr", "", element("th", "", name),
    ...[...cells, sum(cells)].map((cell) => element("td", "", String(cell))));
  const headings = ["", ...byRound.map((_, round) => `R${round + 1}`), "all"];
  return element("table", "points",
    element("thead", "", element("tr", "", ...headings.map((text) => element("th", "", text)))),
    element("tbody", "", ...SOURCES.map((name, source) => row(name, byRound.map((of) => of[source]))),
      row("total", byRound.map(sum))));
}

// What the seat can see, as `advise` reads it.
function positionOf(now, seat) {
  const named = (cards) => cards.map((card) => CARDS[card]);
  const sorted = (cards) => named([...cards].sort((one, other) => one - other));
  const players = now.hands.length, hasSeen = (holder) => (seat - holder + players) % players <= now.turn;
  return JSON.stringify({
    seat, round: now.round + 1, scores: game.scores[now.round - 1] ?? now.hands.map(() => 0),
    puddings: now.kept, tables: now.tables.map(named),
    hands: now.hands.map((hand, holder) => (hasSeen(holder) ? sorted(hand) : null)),
    history: now.past.map(({ hands, laid }) => ({ hand: sorted(hands[seat]), laid: laid.map(named) })),
  });
}

function positionBox(now, seat) {
  const text = element("textarea", "", positionOf(now, seat)), copy = element("button", "", "Copy");
  text.readOnly = true;
  text.setAttribute("aria-label", `Position of seat ${seat}`);
  copy.addEventListener("click", () => {
    text.select();
    copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
  });
  const place = `--game ${game.number} --round ${now.round + 1} --turn ${now.turn} --seat ${seat}`;
  return element("details", "position", element("summary", "", "This position, for advise"),
    element("p", "label", "Ask any agent: ", element("code", "", `sushisweep advise AGENT FILE ${place}`)),
    text, copy);
}

// Copies of a card share a row, with the visits of the best. A call is close if another choice had nearly as many.
function candidatesTable(candidates, laid, depth) {
  const merged = new Map(), wantsSecond = depth === 0 && laid.length > 1;
  for (const { cards, wants_second: pair, visits, value } of candidates) {
    const name = CARDS[cards.at(-1)] + (pair ? " and another" : "");
    const one = merged.get(name) ?? { name, visits: 0, most: 0, total: 0 };
    merged.set(name, { name, visits: one.visits + visits, most: Math.max(one.most, visits),
      total: one.total + visits * (value ?? 0) });
  }
  const rows = [...merged.values()].sort((one, other) => other.most - one.most);
  const chosen = merged.get(CARDS[laid[depth]] + (wantsSecond ? " and another" : ""));
  if (!chosen?.most) return [];
  const isClose = (one) => one !== chosen && one.most >= CLOSE * chosen.most;
  const heading = depth ? "second card" : "its choices";
  return [element("table", "candidates",
    element("thead", "", element("tr", "",
      ...[heading, "visits", "value", ""].map((text) => element("th", "", text)))),
    element("tbody", "", ...rows.map((one) => element("tr", one === chosen ? "chosen" : isClose(one) ? "close" : "",
      element("th", "", one.name), element("td", "", String(one.most)),
      element("td", "", one.visits ? (one.total / one.visits).toFixed(3) : "-"),
      element("td", "", one === chosen ? "picked" : isClose(one) ? "close call" : "")))))];
}

function reasons(now, seat) {
  if (!now.next) return [];
  const searches = seat === game.explained && now.advice
    ? [now.advice.candidates, now.advice.second_candidates] : [];
  const tables = searches.flatMap((candidates, depth) => candidatesTable(candidates, now.next[seat], depth));
  return [element("div", "reasons", ...tables), positionBox(now, seat)];
}

function seatPanel(now, seat) {
  const byRound = now.points.map((round) => round[seat]), table = now.tables[seat];
  const hand = [...now.hands[seat]].sort((one, other) => one - other);
  const [first, second] = now.next?.[seat] ?? [];
  const taken = [hand.indexOf(first), hand.lastIndexOf(second)];
  const justLaid = table.length - (now.laid?.[seat].length ?? 0);
  const isOver = step === moments.length - 1 && game.winners.includes(seat);
  const verdict = isOver ? (game.winners.length > 1 ? ", shares first place" : ", wins") : "";
  const title = `Seat ${seat}: ${game.names[seat]}. ${sum(byRound.map(sum))} points${verdict}`;
  return element("section", seat === game.seat ? "seat own" : "seat",
    element("h3", "", title),
    element("div", "",
      ...cardRow("Hand (dashed: its next pick)", hand, (index) => taken.includes(index), "taken"),
      ...cardRow(`Table (orange: just laid). Puddings in all: ${now.puddings[seat]}`,
        table, (index) => index >= justLaid, "laid"), ...reasons(now, seat)),
    pointsTable(byRound));
}

function goTo(wanted) {
  step = Math.max(0, Math.min(moments.length - 1, wanted));
  const now = moments[step], turns = game.rounds[0].turns.length;
  const when = now.turn ? `after turn ${now.turn} of ${turns}` : "as dealt";
  const caveat = now.turn && now.next ? " Points are as if the round ended here." : "";
  byId("moment").textContent = `Game ${game.number}, round ${now.round + 1}, ${when}.${caveat}`;
  byId("seats").replaceChildren(...game.names.map((_, seat) => seatPanel(now, seat)));
  byId("step").value = step;
}

function choose(index) {
  byId("games").selectedIndex = Math.max(0, Math.min(games.length - 1, index));
  game = games[byId("games").selectedIndex];
  moments = momentsOf(game);
  byId("step").max = moments.length - 1;
  goTo(0);
}

for (const { number, names, seat, margin, scores, winners } of games) {
  const tied = winners.includes(seat) ? (winners.length > 1 ? "drew" : "won") : "lost";
  const result = margin ? `${margin < 0 ? "lost" : "won"} by ${Math.abs(margin)}`
    : `${tied}, level on points`;
  byId("games").append(
    element("option", "", `Game ${number}: ${names[seat]} ${result} (${scores.at(-1).join(", ")})`));
}
const moves = {
  first: () => goTo(0), back: () => goTo(step - 1), next: () => goTo(step + 1), last: () => goTo(Infinity),
};
const keys = {
  Home: moves.first, ArrowLeft: moves.back, ArrowRight: moves.next, End: moves.last,
  p: () => choose(byId("games").selectedIndex - 1), n: () => choose(byId("games").selectedIndex + 1),
};
for (const [id, move] of Object.entries(moves)) byId(id).addEventListener("click", move);
byId("games").addEventListener("change", (event) => choose(event.target.selectedIndex));
byId("step").addEventListener("input", (event) => goTo(Number(event.target.value)));
document.addEventListener("keydown", (event) => {
  const move = keys[event.key] ?? keys[event.key.toLowerCase()];
  if (move && event.target.tagName !== "TEXTAREA" && !event.ctrlKey && !event.altKey && !event.metaKey) {
    event.preventDefault();
    move();
  }
});
choose(0);
