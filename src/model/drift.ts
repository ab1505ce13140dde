/** Whether a request in a conversation still belongs to its task. It goes by shared words, in English and Chinese. */

export type Drift = 'related' | 'unclear' | 'likely-unrelated';

const GOES_ON =
  /^\W*(yes|no|ok(ay)?|thanks|continue|go (on|ahead)|keep going|proceed|next( step)?|try again|do it)\W*$|\b(continue (with )?(this|the|that)|same task|keep going|next step)\b|^(好的?|是的?|可以|谢谢)[。！]?$|继续|下一步|接着/i;
const SWITCHES =
  /\b(by the way|btw|unrelated|separately|(new|another|different|other) (task|topic|project|thing)|switch(ing)? to|something else|forget (that|it|this))\b|另外|顺便|换个|新任务|另一个|别的/i;
const STOP_WORDS = new Set(
  (
    'the and for with that this from into about then than are was were been have has had not you your our can could ' +
    'should would will please make add use get let all any now what when where which why how its also just some ' +
    'task step plan file code work need want something everything anything'
  ).split(' '),
);
const DISTINCTIVE = /[/.-]|^\w{8,}$/;
const SIMPLE_LENGTH = 80;

/** Chinese has no spaces, so each pair of neighbouring characters counts as a word. */
function termsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[a-z0-9_]+(?:[/.-][a-z0-9_]+)*/g) ?? [];
  const pairs = [...text.matchAll(/(?=(\p{sc=Han}{2}))/gu)].map((match) => match[1] ?? '');
  return new Set([...words.filter((word) => word.length > 2 && !STOP_WORDS.has(word)), ...pairs]);
}

export function driftOf(request: string, aboutTask: string): { drift: Drift; shared: string[] } {
  const known = termsOf(aboutTask);
  const shared = [...termsOf(request)].filter((term) => known.has(term));
  const isRelated = GOES_ON.test(request) || shared.length > 1 || shared.some((term) => DISTINCTIVE.test(term));
  if (isRelated) return { drift: 'related', shared };
  if (SWITCHES.test(request)) return { drift: 'likely-unrelated', shared };
  return { drift: shared.length === 1 && request.length <= SIMPLE_LENGTH ? 'related' : 'unclear', shared };
}
