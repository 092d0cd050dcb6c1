// Lines with credible bands over the time of a match, as SVG.
//
// Positions are percentages and sizes come from the style sheet, so a chart follows its box, its text
// size and its theme without being drawn again.

import { element, nearest, onArrows, ranged, stepped, svg } from "./dom.js";
import { SIDES } from "./football.js";

const MARKS = {
  goal: ["circle", { r: "0.42em" }],
  own_goal: ["rect", { x: "-0.36em", y: "-0.36em", width: "0.72em", height: "0.72em", transform: "rotate(45)" }],
  red_card: ["rect", { x: "-0.3em", y: "-0.45em", width: "0.6em", height: "0.9em" }],
};

const share = (fraction) => `${(100 * fraction).toFixed(2)}%`;

/** Return the corners of a line. A value holds until the next event, but glides to a point that time alone brings. */
function corners(points, value) {
  return points.flatMap((point, at) => {
    const step = at && !point.glides ? [[point.x, value(points[at - 1])]] : [];
    return [...step, [point.x, value(point)]];
  });
}

export class Chart {
  #card;
  #box;
  #readout;
  #cursor = svg("line", { class: "cursor", y2: "100%" });
  #data;
  #pointed = null; // a place on the axis, or null for now

  constructor(card) {
    this.#card = card;
    const box = (this.#box = card.querySelector(".chart"));
    this.#readout = card.querySelector(".readout");
    if (!this.#readout) return;
    const point = ({ clientX }) => {
      const { left, width } = box.getBoundingClientRect();
      this.#read((clientX - left) / width);
    };
    box.addEventListener("pointermove", point);
    box.addEventListener("pointerdown", point);
    box.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && this.#read(null));
    box.addEventListener("blur", () => this.#read(null));
    onArrows(box, (step) => {
      const points = [...new Map([...this.#data.past, ...this.#data.ahead].map((it) => [it.x, it])).values()];
      this.#read(stepped(points, points.indexOf(this.#point()), step).x);
    });
  }

  /**
   * `lines` names each line by its class. `past` and `ahead` hold points, {x, when, glides, bands}, with a band
   * for each line. `levels` are the grid's [value, label] pairs, and `format` writes a band.
   * If `stacked`, the sides fill the chart from the bottom and from the top. With no data the chart is hidden.
   */
  show(data) {
    this.#data = data;
    this.#card.hidden = !data;
    if (!data) return;
    const { axis, lines, past, ahead, marks, levels, stacked } = data;
    const sides = SIDES.filter((side) => side in lines);
    const y = (value, side) => (stacked && side === "away" ? value : 1 - value / levels.at(-1)[0]);
    const curve = (side, points, part) => {
      const edge = (name) => corners(points, ({ bands }) => y(bands[side][name], side));
      const path = (kind, places) => svg("path", { class: `${kind} ${side}`, d: `M${places.join("L")}` });
      const area = (name) => path(`area ${name}`, [[0, y(0, side)], ...edge(name), [points.at(-1).x, y(0, side)]]);
      const band = () => path("band", [...edge("low"), ...edge("high").reverse()]);
      return [...(stacked ? ["low", "mean", "high"].map(area) : [band()]), path(`line ${part}`, edge("mean"))];
    };
    const mark = ({ kind, side, x, value, label }) => {
      const place = { class: `mark ${kind} ${side}`, x: share(x), y: share(y(value, side)) };
      const below = side === "away" && value < 0.8;
      return svg("svg", place, svg(...MARKS[kind]), svg("text", { x: "0.3em", y: below ? "1.4em" : "-0.7em" }, label));
    };
    const name = (side, dy) => svg("text", { class: "name", x: "0.5em", y: share(y(0, side)), dy }, lines[side]);
    this.#box.replaceChildren(
      ...axis.stoppages.map(([from, to]) =>
        svg("rect", { class: "stoppage", x: share(from), width: share(to - from), height: "100%" }),
      ),
      ...levels.flatMap(([value, label]) => [
        svg("line", { class: "level", x2: "100%", y1: share(y(value)), y2: share(y(value)) }),
        svg("text", { class: "y", y: share(y(value)), dx: "-0.5em", dy: "0.35em" }, label),
      ]),
      ...axis.ticks.map(([x, label]) => svg("text", { class: "x", x: share(x), y: "100%", dy: "1.4em" }, label)),
      svg(
        "svg",
        { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
        ...sides.flatMap((side) => curve(side, past, "past")),
        ...sides.flatMap((side) => (ahead.length ? curve(side, [past.at(-1), ...ahead], "ahead") : [])),
      ),
      ...(stacked ? [name("home", "-0.5em"), name("away", "1.2em")] : []),
      this.#cursor,
      ...marks.map(mark),
    );
    this.#read(this.#pointed);
  }

  #point() {
    const { past, ahead } = this.#data;
    if (this.#pointed === null) return past.at(-1);
    return nearest([...past, ...ahead], ({ x }) => Math.abs(x - this.#pointed));
  }

  /** Name the lines, with their values at a place on the axis. */
  #read(place) {
    this.#pointed = place;
    const { x, when, bands } = this.#point();
    this.#cursor.style.display = place === null ? "none" : "";
    for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, share(x));
    const named = Object.entries(this.#data.lines).filter(([line]) => line in bands);
    const values = named.map(([line, name]) =>
      element("span", "", element("bdi", line, name), ...ranged(...this.#data.format(bands[line]))),
    );
    this.#readout?.replaceChildren(...values, element("small", "when", place === null ? "" : when));
  }
}
