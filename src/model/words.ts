/** Letter case and full-width forms make no difference. */
export function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}

/** Words match anywhere, even inside another word, which is what Chinese needs. */
export function wordsOf(query: string): string[] {
  return fold(query).split(/\s+/).filter(Boolean);
}

export function holdsAll(text: string, words: string[]): boolean {
  const folded = fold(text);
  return words.every((word) => folded.includes(word));
}
