// The scoring curves and the xG race, drawn by uPlot.

import { timeAxis } from "./axis.js";
import { element } from "./dom.js";
import { SHOOT_OUT, SIDES, goalsRange, isGoal, minuteOf } from "./football.js";

const EDGES = ["mean", "low", "high"];
const PARTS = ["past", "ahead"];

const color = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

/** Return what to draw at each place on the axis, from left to right. */
function points(steps, fan, axis, field) {
  const places = new Map();
  const timed = steps.filter((step) => step.event.type !== "end"); // a stated score's goals have no time
  const bands = (of) => Object.fromEntries(SIDES.map((side) => [side, of(side)]));
  for (const { update } of timed) {
    places.set(axis.x(update), { when: minuteOf(update), past: bands((side) => update[side][field]) });
  }
  const { update } = timed.at(-1);
  const past = bands((side) => update[side][field]);
  places.set(axis.now, { when: "", past, ahead: fan.length ? past : undefined });
  for (const chances of fan) {
    const { minute } = chances;
    const x = minute >= 90 ? axis.length : axis.x({ period: minute > 45 ? 2 : 1, minute });
    places.set(x, { when: `By ${minute}′`, ahead: bands((side) => chances[`${side}_${field}`]) });
  }
  return places;
}

function seriesOf(part, side) {
  const paths = part === "past" ? uPlot.paths.stepped({ align: 1 }) : uPlot.paths.linear();
  const line = { paths, points: { show: false }, stroke: () => color(side) };
  const edge = { ...line, stroke: "transparent" };
  return [
    { ...line, width: 2, dash: part === "ahead" ? [5, 4].map((n) => n * devicePixelRatio) : [] },
    edge,
    edge,
  ];
}

function drawMark(context, type, x, y, side) {
  const size = 5 * devicePixelRatio;
  context.beginPath();
  if (type === "shot") context.arc(x, y, size, 0, 2 * Math.PI);
  else if (type === "red_card") context.rect(x - 0.8 * size, y - 1.2 * size, 1.6 * size, 2.4 * size);
  else
    [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ].forEach(([u, v]) => context.lineTo(x + 1.3 * size * u, y + 1.3 * size * v));
  context.closePath();
  context.fillStyle = color(type === "red_card" ? "card-red" : side);
  context.strokeStyle = color("card");
  context.lineWidth = 1.5 * devicePixelRatio;
  context.setLineDash([]);
  context.fill();
  context.stroke();
}

export class Chart {
  #field;
  #box;
  #readout;
  #plot;
  #report;
  #axis;
  #places;

  /** `field` is the band of a team's update to draw: "shifted" or "xg". */
  constructor(card, field) {
    [this.#field, this.#box, this.#readout] = [
      field,
      card.querySelector(".chart"),
      card.querySelector(".readout"),
    ];
    new ResizeObserver(() => this.#box.clientWidth && this.#plot?.setSize(this.#size())).observe(this.#box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
      this.#plot?.redraw(true, true),
    );
  }

  show(report) {
    this.#report = report;
    this.#axis = timeAxis(report.steps);
    // Only the scoring curves are carried on, and a stored report may not say how.
    const fan = report.fan.filter((point) => point[`home_${this.#field}`]);
    const places = points(report.steps, fan, this.#axis, this.#field);
    this.#places = [...places.values()];
    const column = (part, side, edge) => this.#places.map((place) => place[part]?.[side][edge] ?? null);
    const columns = PARTS.flatMap((part) =>
      SIDES.flatMap((side) => EDGES.map((edge) => column(part, side, edge))),
    );
    const data = [[...places.keys()], ...columns];
    if (this.#plot) this.#plot.setData(data);
    else this.#plot = new uPlot(this.#options(), data, this.#box);
    this.#read(this.#plot);
  }

  #size() {
    return { width: this.#box.clientWidth, height: this.#box.clientHeight };
  }

  #options() {
    const lines = PARTS.flatMap((part) => SIDES.map((side) => [part, side]));
    const axis = { stroke: () => color("muted"), font: "12px system-ui, sans-serif", ticks: { show: false } };
    const top = (most) => (this.#field === "shifted" ? Math.floor(most - 1e-9) + 1 : 1.05 * most);
    return {
      ...this.#size(),
      padding: [10, 14, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
      scales: {
        x: { time: false, range: () => [0, this.#axis.length] },
        y: { range: (_, __, most) => [-0.02, 1].map((share) => share * Math.max(top(most), 1)) },
      },
      axes: [
        {
          ...axis,
          size: 26,
          grid: { show: false },
          splits: () => [...this.#axis.ticks.keys()],
          values: () => [...this.#axis.ticks.values()],
        },
        {
          ...axis,
          size: 34,
          space: 36,
          incrs: [0.5, 1, 2, 5, 10, 50],
          grid: { stroke: () => color("grid"), width: 1 },
        },
      ],
      series: [{}, ...lines.flatMap(([part, side]) => seriesOf(part, side))],
      bands: lines.map(([part, side], at) => ({
        series: [3 * at + 3, 3 * at + 2],
        fill: () => color(side) + (part === "past" ? "38" : "22"),
      })),
      hooks: {
        drawClear: [(plot) => this.#shadeStoppages(plot)],
        draw: [(plot) => this.#drawMarks(plot)],
        setCursor: [(plot) => this.#read(plot)],
      },
    };
  }

  #shadeStoppages(plot) {
    plot.ctx.save();
    plot.ctx.fillStyle = color("page");
    for (const stoppage of this.#axis.stoppages) {
      const [from, to] = stoppage.map((x) => plot.valToPos(x, "x", true));
      plot.ctx.fillRect(from, plot.bbox.top, to - from, plot.bbox.height);
    }
    plot.ctx.restore();
  }

  #drawMarks(plot) {
    plot.ctx.save();
    for (const { event, update } of this.#report.steps) {
      if (!isGoal(event) && (event.type !== "red_card" || event.period === SHOOT_OUT)) continue;
      const x = plot.valToPos(this.#axis.x(event), "x", true);
      const y = plot.valToPos(update[event.team][this.#field].mean, "y", true);
      drawMark(plot.ctx, event.type, x, y, event.team);
    }
    plot.ctx.restore();
  }

  /** Name the lines, with their values under the pointer or else now. */
  #read(plot) {
    const x = plot.cursor.left >= 0 ? plot.posToVal(plot.cursor.left, "x") : this.#axis.now;
    const place =
      this.#places[
        Math.max(
          plot.data[0].findLastIndex((other) => other <= x),
          0,
        )
      ];
    const teams = SIDES.map((side) => {
      const band = (place.past ?? place.ahead)[side];
      const name = element("bdi", side, this.#report.match[side]);
      return element(
        "span",
        "",
        name,
        element("b", "", band.mean.toFixed(2)),
        element("small", "", goalsRange(band)),
      );
    });
    this.#readout.replaceChildren(...teams, element("small", "", place.when));
  }
}
