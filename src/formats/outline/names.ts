/** What phases, sections and columns are called. */
import { plainText, type Block } from './blocks';
import { STATUS_NAME } from './markers';

const PHASE =
  'phase|stage|fase|etapa|étape|этап|фаза|阶段|階段|フェーズ|단계|المرحلة|giai đoạn|aşama|faz|tahap|faza|etap';
const STEP =
  'step|task|milestone|sprint|wave|batch|part|round|iteration|week|day|track|slice|paso|passo|tarea|tarefa|schritt|шаг|задача|步骤|步驟|任务|任務|里程碑|批次|ステップ|タスク|bước';
const HAN_NUMBER = '[零〇一二三四五六七八九十百]+';
const NUMBER = String.raw`[a-z]{0,3}-?\d+(?:[.-]\d+)*(?:[.-]?[a-z]\d*)?|[a-z](?:[.-]\d+)?|[a-z]{2}(?=[:：])|[ivx]{2,4}|one|two|three|four|five|six|seven|eight|nine|ten|zero`;
const LABEL = new RegExp(
  String.raw`^(?:(?:(?<phase>${PHASE})|${STEP})(?:\s*#?(?<number>${HAN_NUMBER}|\d+(?:\.\d+)*(?![a-z\d.-]))|\s*(?<code>(?<![a-z](?=[a-z]))(?:${NUMBER}))(?![a-z\d]))` +
    String.raw`|第\s?(?<ordinal>${HAN_NUMBER}|[\d.]+)\s?(?:(?<stage>阶段|階段|段階)|步|轮|周|期|批|部分)|(?<korean>\d+)\s?단계)`,
  'iu',
);
const BARE_NUMBER = new RegExp(
  String.raw`^(?:(?<number>\d{1,3}(?:\.\d+)*|${HAN_NUMBER})(?:[.)、:：．]|\s)(?!\d)|(?<code>[A-Z]{1,2}-?\d{1,3}(?:\.\d+)*)(?=[\s:：.]|$))`,
  'u',
);

/** Full-width, Arabic and Persian. The last hex digit of each one's code is its value. */
const OTHER_DIGITS = /[０-９٠-٩۰-۹]/g;

export interface Label {
  text: string;
  /** `Phase 2` is of a higher rank than `Step 2`, and that than a bare `2.` */
  rank: 'phase' | 'step' | 'number' | 'none';
  /** The same for `Phase 2` and `第二阶段`. */
  number: string;
}

export function splitLabel(source: string): { label: Label; title: string } {
  const plain = plainText(source);
  const text = plain.replace(OTHER_DIGITS, (digit) => String(digit.charCodeAt(0) % 16)).replace(/^[^\p{L}\d]+/u, '');
  const counted = text.replace(/^(?:\d+[.)、]|\d{4}-\d\d-\d\d[\s\]:：—–-]+)\s*/, '');
  const named = LABEL.exec(counted);
  const match = named ?? BARE_NUMBER.exec(text);
  const { phase, stage, korean, number, code, ordinal } = match?.groups ?? {};
  const namedRank = (phase ?? stage ?? korean) ? 'phase' : 'step';
  const bareRank = match ? 'number' : 'none';
  const rank = named ? namedRank : bareRank;
  const rest = match ? plain.slice(plain.length - match.input.length + match[0].length) : plain;
  return {
    label: { text: match?.[0].trim() ?? '', rank, number: arabic(number ?? code ?? ordinal ?? korean ?? '') },
    title: rest.replace(/^(?:[\s:：、—–|·]|[-.](?=\s|$))+/, '').replace(/(?<![\s:：—–|·→-])[\s:：—–|·→-]+$/, ''),
  };
}

export const HAN_DIGITS = '零一二三四五六七八九';

function arabic(number: string): string {
  const [, tens, ten, units] = /^([一二三四五六七八九](?=十))?(十)?([零一二三四五六七八九])?$/.exec(number) ?? [];
  if (!ten && !units) return number.toLowerCase();
  return String((ten ? HAN_DIGITS.indexOf(tens ?? '一') * 10 : 0) + HAN_DIGITS.indexOf(units ?? '零'));
}

const NAMES = {
  dashboard: /^(?:task status dashboard|任务状态(?:仪表[盘板]|看板|面板))/,
  legend:
    /^(?:(?:status |progress )?(?:legend|key)$|status (?:values|markers|symbols)|(?:状态)?(?:图例|圖例)(?:说明|說明)?$|(?:状态|标记|符号)(?:说明|标记|定义)|(?:凡例|범례|leyenda|legenda|légende|legende)(?: de \S+)?$)/,
  current:
    /^(?:(?:current|active) (?:phase|stage|step)|[当當]前[阶階]段|目前階段|fase (?:actual|atual)|aktuelle phase|phase actuelle|現在のフェーズ|현재 단계|текущ\S+ (?:фаза|этап)|المرحلة الحالية)/,
  next: /^(?:next (?:steps?|actions?)|下一步|próximos? pas+os?|siguiente paso|nächster schritt|prochaine étape|次のステップ|다음 단계|следующий шаг|الخطوة التالية)/,
  goal: /^(?:(?:(?:project|main|overall|task|current) )?(?:goals?|objectives?)$|(?:goal|objective)\b|(?:任务|项目|总体?|核心|当前)?目[标標]|目的$|objetivos?$|objectifs?$|ziel$|obiettivo|цель|목표|ゴール|mục tiêu|الهدف)/,
  errors:
    /^(?:errors?(?: encountered| log| and| &|$)|(?:遇到的?|已知)?(?:错误|錯誤)(?:记录|日志|与|$)|遇到的问题|errores|erros|erreurs|(?:aufgetretene )?fehler|ошибки|エラー|الأخطاء)/,
  criteria:
    /^(?:(?:success|acceptance|exit|completion|done) (?:criteria|checklist)|acceptance$|definition of done|(?:verification|validation) commands|(?:验收|驗收|成功|完成)(?:标准|標準|条件)|crit[eé]rios? de)/,
  aside:
    /^(?:(?:key |open )?(?:questions|decisions?|risks?)\b|notes?$|non-goals|out of scope|constraints|references|(?:session|progress|change|work|decision) ?log|findings|关键问题|(?:关键|已做|技术)?决策|决定|备注|風險|风险|约束|非目标|参考)/,
  state: new RegExp(String.raw`^(?:(?:current|overall|project) |当前|當前|总体|项目)?(?:${STATUS_NAME})$`, 'u'),
  phases: new RegExp(
    String.raw`^(?:(?:\S+ ){0,2}(?:phases|stages|milestones|fases|etapas|phasen|étapes|tahapan|этапы|фазы|المراحل)(?: (?:&|and|e|y|de|do|del) .*| \S+)?|(?:${PHASE})(?: (?:overview|status|plan|breakdown|summary|list|tracker))?|[\p{sc=Han}]{0,4}(?:[阶階]段|里程碑)(?:[计规][划]|划分|列表|总览|概览|状态|进度|任务|清单|安排|拆分|追踪|跟踪|进展|记录|一览|与.*)?)$`,
    'u',
  ),
  steps:
    /^(?:(?:\S+ ){0,2}(?:steps|tasks|plan|checklist|task list|todos?|to-do|roadmap|work items|breakdown|changes|implementation)|progress|pasos|passos|tareas|tarefas|schritte|aufgaben|tâches|шаги|задачи|план|タスク|\p{sc=Han}{0,4}(?:步[骤驟]|任[务務]|[计計][划劃畫]|清[单單]|待办|进度)(?:列表|分解|拆解|事项)?)$/u,
};

export type SectionKind = keyof typeof NAMES;

export function kindOfName(name: string): SectionKind | undefined {
  const words = plainText(name)
    .toLowerCase()
    .replace(/^(?:[^\p{L}]|[一二三四五六七八九十]+、)+/u, '')
    .replace(/[(（:：].*|\s[/—–-]\s.*/, '')
    .replace(/(?<![^\p{L}])[^\p{L}]+$/u, '');
  return (Object.keys(NAMES) as SectionKind[]).find((kind) => NAMES[kind].test(words));
}

const kinds = new WeakMap<Block, SectionKind | undefined>();

export function kindOf(heading: Block | undefined): SectionKind | undefined {
  if (!heading) return undefined;
  if (!kinds.has(heading)) kinds.set(heading, kindOfName(heading.text));
  return kinds.get(heading);
}

export const COLUMNS = {
  status: new RegExp(`^(?:current |当前|完成)?(?:${STATUS_NAME})(?![a-z])|^(?:progress|done|进度|完成情况)$`, 'iu'),
  phase: new RegExp(`^(?:${PHASE}|${STEP})s?(?![a-z])`, 'iu'),
  stage: new RegExp(`^(?:${PHASE})s?$`, 'iu'),
  title: /^(?:name|title|description|item|work|goal|scope|summary|内容|名称|描述|说明|事项|目标|工作|功能|模块)/i,
  number: /^(?:#|no\.?|id|序号|编号)$/i,
  review: /review|align|审[查阅]|评审/i,
  error: /error|issue|problem|错误|錯誤|问题|erro|fehler|ошибка|エラー/i,
  attempt: /attempt|tries|尝试|嘗試|次数|intento|tentativa|versuch/i,
  resolution: /resol|recover|fix|solu|解决|解決|处理|修复|lösung|решение/i,
};

/** A `**Name:** value` or `Name: value` line. */
export function fieldOf(text: string): { name: string; value: string; isBold: boolean } | undefined {
  const [lead, stars, name] = /^(\*\*|__)?([^*:：`]{1,40})(?:\*\*)?[:：](?:\*\*|__)?/.exec(text) ?? [];
  return lead === undefined || name === undefined
    ? undefined
    : { name: name.trim(), value: text.slice(lead.length).trim(), isBold: stars !== undefined };
}

/** Such as `[One sentence describing the end state]`. */
export function isPlaceholder(text: string): boolean {
  return /^(?:\[[^[\]]*\]|<[^<>]*>|\{\{.*\}\}|\.{3}|…)$/.test(text.trim());
}

export function isPlanTitle(text: string): boolean {
  return /plan|roadmap|[计計][划劃畫]|方案|план|계획/i.test(text);
}
