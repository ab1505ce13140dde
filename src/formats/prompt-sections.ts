/** Fences text with more backticks than it holds in a row, so that nothing in it can end the quote. */
function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trim()}\n${fence}`;
}

export function section(title: string, body: string): string[] {
  return body.trim() === '' ? [] : [`## ${title}\n${body}`];
}

export function quotedSection(title: string, text: string): string[] {
  return section(title, text.trim() && fenced(text));
}
