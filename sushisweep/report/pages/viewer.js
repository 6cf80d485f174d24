"use strict";
// Steps through the games that viewer.py puts into the page. Cards are indices into CARDS.

const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);
const CARDS = DATA.cards;
const CHOPSTICKS = CARDS.indexOf("chopsticks");
const PUDDING = CARDS.indexOf("pudding");

// What is on show: a game, its moments, and the index of one of them.
let game;
let moments;
let step;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const sorted = (cards) => [...cards].sort((first, second) => first - second);
const named = (cards) => cards.map((card) => CARDS[card]);
const clamped = (index, items) => Math.max(0, Math.min(items.length - 1, index));

// Strings become text nodes, so a name is never read as markup.
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children);
  return made;
}

// Moving the cards

function without(cards, card) {
  const place = cards.indexOf(card);
  return cards.filter((_, index) => index !== place);
}

function handsAfter(hands, laid) {
  const left = hands.map((hand, seat) => {
    const rest = laid[seat].reduce(without, hand);
    return laid[seat].length > 1 ? [...rest, CHOPSTICKS] : rest;
  });
  return left.map((_, seat) => left[(seat + 1) % left.length]);
}

function tablesAfter(tables, laid) {
  return tables.map((table, seat) => {
    const kept = laid[seat].length > 1 ? without(table, CHOPSTICKS) : table;
    return [...kept, ...laid[seat]];
  });
}

// A moment is the state after a deal or after a turn. `turn` counts the round's turns so far.
function momentsOf({ rounds, points, names }) {
  const all = [];
  const history = [];
  const finishedRounds = [];
  let puddings = names.map(() => 0);
  rounds.forEach(({ hands, turns, reasons }, round) => {
    const earlierPuddings = puddings;
    let tables = names.map(() => []);
    let roundPoints = names.map(() => DATA.sources.map(() => 0));
    for (let turn = 0; turn <= turns.length; turn++) {
      const laid = turns[turn - 1];
      if (laid) {
        roundPoints = points[history.length];
        history.push({ hands, laid });
        hands = handsAfter(hands, laid);
        tables = tablesAfter(tables, laid);
        puddings = puddings.map(
          (count, seat) => count + laid[seat].filter((card) => card === PUDDING).length);
      }
      all.push({
        round, turn, hands, tables, puddings, earlierPuddings, laid,
        next: turns[turn],
        reasons: reasons[turn] ?? [],
        points: [...finishedRounds, roundPoints],
        history: [...history],
      });
    }
    finishedRounds.push(roundPoints);
  });
  return all;
}

// What the seat can see, as `advise` reads it.
function positionOf(now, seat) {
  const players = now.hands.length;
  const hasSeen = (holder) => (seat - holder + players) % players <= now.turn;
  return JSON.stringify({
    seat,
    round: now.round + 1,
    scores: game.scores[now.round - 1] ?? now.hands.map(() => 0),
    puddings: now.earlierPuddings,
    tables: now.tables.map(named),
    hands: now.hands.map((hand, holder) => (hasSeen(holder) ? named(sorted(hand)) : null)),
    history: now.history.map(
      ({ hands, laid }) => ({ hand: named(sorted(hands[seat])), laid: laid.map(named) })),
  });
}

// Drawing

function cardRow(label, cards, isMarked, mark) {
  const drawn = cards.map((card, index) => {
    const drawing = byId("drawing").content.cloneNode(true);
    drawing.querySelector("use").setAttribute("href", `#${CARDS[card]}`);
    const classes = `card ${CARDS[card]} ${isMarked(index) ? mark : ""}`;
    return element("div", classes, drawing, CARDS[card]);
  });
  return [element("p", "label", label), element("div", `cards ${mark}-row`, ...drawn)];
}

function pointsTable(byRound) {
  const row = (name, cells) => element("tr", "", element("th", "", name),
    ...[...cells, sum(cells)].map((cell) => element("td", "", String(cell))));
  const headings = ["points", ...byRound.map((_, round) => `R${round + 1}`), "all"];
  const sources = DATA.sources.map(
    (name, source) => row(name, byRound.map((points) => points[source])));
  return element("table", "points",
    element("thead", "", element("tr", "", ...headings.map((text) => element("th", "", text)))),
    element("tbody", "", ...sources, row("total", byRound.map(sum))));
}

// The score that decided is always shown, and the other statistics when the reader asks.
function reasonTable({ title, criterion, has_copies: hasCopies, rows }) {
  const [heading, note] = DATA.criteria[criterion];
  const statistic = heading ? "statistic" : "";
  const columns = [
    { heading, classes: "score", isShown: Boolean(heading) },
    { heading: "visits", classes: statistic, isShown: criterion !== "visits" },
    { heading: "mean value", classes: statistic, isShown: criterion !== "value" },
    { heading: "prior bonus", classes: statistic, isShown: rows.some((row) => row.at(-1)) },
  ];
  const cells = (tag, texts) => columns.flatMap(
    ({ classes, isShown }, column) => (isShown ? [element(tag, classes, texts[column])] : []));
  const rowClasses = { "played": "chosen", "close call": "close" };
  const body = rows.map(([name, remark, ...figures]) => element("tr", rowClasses[remark],
    element("th", "", name, " ", element("span", "remark", remark)), ...cells("td", figures)));
  const headings = cells("th", columns.map((column) => column.heading));
  return element("div", "search",
    element("table", "candidates",
      element("thead", "", element("tr", "", element("th", "", title), ...headings)),
      element("tbody", "", ...body)),
    element("p", "label", note, hasCopies ? " Of a card's copies, the best is shown." : ""));
}

function positionBox(now, seat) {
  const text = element("textarea", "", positionOf(now, seat));
  text.readOnly = true;
  text.setAttribute("aria-label", `Position of seat ${seat}`);
  const copy = element("button", "", "Copy");
  copy.addEventListener("click", () => {
    text.select();
    copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
  });
  const command = `sushisweep advise AGENT FILE --game ${game.number} --round ${now.round + 1} `
    + `--turn ${now.turn} --seat ${seat}`;
  return element("details", "position",
    element("summary", "", "Ask another agent about this position"),
    element("p", "label", element("code", "", command)), text, copy);
}

function seatTitle(now, seat) {
  const points = sum(now.points.map((round) => sum(round[seat])));
  const title = `Seat ${seat}: ${game.names[seat]}, ${points} point${points === 1 ? "" : "s"}`;
  if (now !== moments.at(-1) || !game.winners.includes(seat)) return title;
  return `${title}, ${game.winners.length > 1 ? "shares first place" : "wins"}`;
}

function seatPanel(now, seat) {
  const hand = sorted(now.hands[seat]);
  const [first, second] = now.next?.[seat] ?? [];
  const nextPicks = [hand.indexOf(first), hand.lastIndexOf(second)];
  const table = now.tables[seat];
  const firstJustLaid = table.length - (now.laid?.[seat].length ?? 0);
  const cards = element("div", "");
  if (now.next) {
    cards.append(...cardRow(
      "Hand (dashed: its next pick)", hand, (index) => nextPicks.includes(index), "taken"));
  }
  cards.append(...cardRow(`Table (orange: just laid). Puddings so far: ${now.puddings[seat]}`,
    table, (index) => index >= firstJustLaid, "laid"));
  if (seat === game.explained) {
    cards.append(...now.reasons.map(reasonTable));
  }
  if (now.next) cards.append(positionBox(now, seat));
  return element("section", seat === game.seat ? "seat own" : "seat",
    element("h3", "", seatTitle(now, seat)), cards,
    pointsTable(now.points.map((round) => round[seat])));
}

function momentText(now) {
  if (now === moments.at(-1)) return "The end of the game";
  const turns = game.rounds[0].turns.length;
  return `Round ${now.round + 1}, ${now.turn ? `after turn ${now.turn} of ${turns}` : "as dealt"}`;
}

// Navigation. The address ends in #game=7&round=2&turn=3, counted as `advise` counts them.

function showStep(wanted) {
  step = clamped(wanted, moments);
  const now = moments[step];
  byId("moment").textContent = momentText(now);
  byId("caveat").textContent = now.next ? "Points are counted as if the round ended here." : "";
  byId("seats").replaceChildren(...game.names.map((_, seat) => seatPanel(now, seat)));
  byId("step").value = step;
  const link = `#game=${game.id}&round=${now.round + 1}&turn=${now.turn}`;
  byId("link").href = link;
  window.history.replaceState(null, "", link);
}

function showGame(index, round = 0, turn = 0) {
  byId("games").selectedIndex = clamped(index, DATA.games);
  game = DATA.games[byId("games").selectedIndex];
  moments = momentsOf(game);
  byId("result").textContent = game.headline;
  byId("step").max = moments.length - 1;
  showStep(moments.findIndex((moment) => moment.round === round && moment.turn === turn));
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const index = DATA.games.findIndex(({ id }) => id === link.get("game"));
  if (index >= 0) {
    showGame(index, Number(link.get("round") ?? 1) - 1, Number(link.get("turn") ?? 0));
    return;
  }
  showGame(0);
  if (link.has("game")) byId("caveat").textContent = `Game ${link.get("game")} is not on this page.`;
}

const BUTTONS = {
  first: () => showStep(0),
  back: () => showStep(step - 1),
  next: () => showStep(step + 1),
  last: () => showStep(Infinity),
};
const KEYS = {
  home: BUTTONS.first,
  arrowleft: BUTTONS.back,
  arrowright: BUTTONS.next,
  end: BUTTONS.last,
  p: () => showGame(byId("games").selectedIndex - 1),
  n: () => showGame(byId("games").selectedIndex + 1),
};

byId("games").append(...DATA.games.map(({ label }) => element("option", "", label)));
byId("games").addEventListener("change", (event) => showGame(event.target.selectedIndex));
byId("step").addEventListener("input", (event) => showStep(Number(event.target.value)));
for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action);
document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  const isShortcut = event.ctrlKey || event.altKey || event.metaKey;
  if (action && !isShortcut && event.target.tagName !== "TEXTAREA") {
    event.preventDefault();
    action();
  }
});
window.addEventListener("hashchange", followLink);
followLink();
