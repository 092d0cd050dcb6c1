// Finding a match by what people type: without accents, hyphens or a fixed order.

// Letters that Unicode does not split into a plain letter and an accent.
const LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ß: "ss", æ: "ae", œ: "oe", ı: "i", ħ: "h", ə: "a" };
const SPELLINGS = { saint: "st", utd: "united", v: "", vs: "", versus: "" };

/** Reduce text to plain lower-case words. München and Muenchen come out the same. */
function plain(text) {
  return text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\p{M}.'’]/gu, "")
    .replace(/./gu, (letter) => LETTERS[letter] ?? letter)
    .replace(/([aou])e/g, "$1")
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

const respelled = (words) => words.map((word) => (Object.hasOwn(SPELLINGS, word) ? SPELLINGS[word] : word));
const phrase = (text) => respelled(plain(text)).filter(Boolean).join(" ");

/** Prepare a match to be searched for. */
export function searchable(home, away, competition) {
  const initials = [home, away].map((team) => plain(team).map((word) => word[0]).join("")); // as in PSG
  const words = [...plain(`${home} ${away} ${competition}`), ...initials];
  return { text: [...words, ...respelled(words)].join(" "), names: [`${home} ${away}`, home, away].map(phrase) };
}

/** Return a function that rates a searchable match: 0 for no fit, and more for a better one. */
export function searchFor(query) {
  const wanted = phrase(query);
  const words = wanted.split(" ");
  return ({ text, names }) => {
    if (!words.every((word) => text.includes(word))) return 0;
    return names.includes(wanted) ? 3 : names[0].startsWith(words[0]) ? 2 : 1;
  };
}
