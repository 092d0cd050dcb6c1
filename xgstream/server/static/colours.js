// Team colours, changed no more than it takes to be readable and to tell the two sides apart.

// Blue and vermilion, the usual pair, stay apart in every common kind of colour blindness.
// `ground` is the least favourable background in style.css that coloured text stands on.
const THEMES = {
  light: { ground: "#eef0f4", ink: "#14181f", usual: ["#0072b2", "#c95400"] },
  dark: { ground: "#1f2733", ink: "#f2f4f7", usual: ["#56b4e9", "#f5923e"] },
};
const CONTRASTS = { text: 4.6, fill: 1.5 }; // WCAG asks 4.5 of text; a fill always has a label or an outline
const LEAST_CHROMA = 40; // of 255; a greyer colour would be taken for the draw's
const LEAST_DISTANCE = 0.22;

const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const linear = (colour) => colour.map((v) => (v <= 10 ? v / 3294.6 : ((v / 255 + 0.055) / 1.055) ** 2.4));

function contrast(...colours) {
  const luminances = colours.map(linear).map(([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b);
  return (Math.max(...luminances) + 0.05) / (Math.min(...luminances) + 0.05);
}

/** How far apart two colours look to someone who cannot tell red from green. */
function distance(...colours) {
  const [one, other] = colours.map(linear).map(([r, g, b]) => [0.29 * r + 0.71 * g, b].map(Math.sqrt));
  return Math.hypot(one[0] - other[0], one[1] - other[1]);
}

/** Move a colour towards the ink until it stands out by this much. */
function readable(hex, theme, least) {
  const [ink, ground] = [rgb(theme.ink), rgb(theme.ground)];
  let colour = rgb(hex);
  if (Math.max(...colour) - Math.min(...colour) < LEAST_CHROMA) return ink;
  while (contrast(colour, ground) < least) colour = colour.map((v, at) => v + 0.04 * (ink[at] - v));
  return colour.map(Math.round);
}

/** The away side changes its kit in a clash, unless it alone has a colour of its own. */
function kits({ home_colour, away_colour }, theme) {
  const pair = [home_colour ?? theme.usual[0], away_colour ?? theme.usual[1]];
  const changed = home_colour ? 1 : 0;
  const gap = (kit, least) => distance(readable(kit, theme, least), readable(pair[1 - changed], theme, least));
  const apart = (kit) => Math.min(gap(kit, CONTRASTS.text), gap(kit, CONTRASTS.fill)) >= LEAST_DISTANCE;
  pair[changed] = [pair[changed], ...theme.usual].find(apart) ?? theme.ink;
  return pair;
}

/** Give an element of class "teams" properties such as --home-fill-dark. */
export function paint(node, header) {
  if (node.painted === header) return;
  node.painted = header;
  for (const [name, theme] of Object.entries(THEMES)) {
    const [home, away] = kits(header, theme);
    for (const [use, least] of Object.entries(CONTRASTS)) {
      node.style.setProperty(`--home-${use}-${name}`, `rgb(${readable(home, theme, least)})`);
      node.style.setProperty(`--away-${use}-${name}`, `rgb(${readable(away, theme, least)})`);
    }
  }
}
