// Control characters, and the marks that reorder text on screen.
const INVISIBLE = /(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

/** Spells out the characters that could make text look like something it is not. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The first few, and how many more there are. */
export function aFew(names: readonly string[], most = 5, separator = ', '): string {
  return [...names.slice(0, most), ...(names.length > most ? [`+${names.length - most}`] : [])].join(separator);
}
