/** How people write a status: in words of several languages, as an emoji, or in a box. */
import { PHASE_STATUSES, type PhaseStatus } from '../../model/outline';

/**
 * For each language: pending, in progress, complete, blocked and skipped. The first word is the one to write. Those
 * after a `;` are everyday words, which count only where a status is expected.
 */
const WORDS = {
  en: [
    'pending,not started,not yet started,todo,to do,planned,queued,upcoming,not done,not complete,not completed,incomplete,unstarted;open,next,ready,future,backlog,new,proposed,draft,tbd,waiting,later',
    'in progress,inprogress,wip,ongoing,doing,started,underway,partial,partially complete,partially completed,partially done,mostly complete,mostly done,nearly complete,almost done,in review;active,current,running,working,review,testing,verifying,partially,mostly',
    'complete,completed,done,finished;implemented,shipped,merged,closed,resolved,verified,passed,pass,delivered,fixed,deployed,released,accepted',
    'blocked,on hold,paused,stuck;failed,fail,halted',
    "skipped,cancelled,canceled,deferred,dropped,abandoned,superseded,postponed,won't do,wontfix;skip,obsolete,n/a,not needed,removed",
  ],
  'zh-Hans': [
    '待开始,未开始,待办,待处理,待执行,待完成,未完成,待实施,待实现,待开发,待进行,待启动,计划中,尚未开始;待定,等待,规划中,待',
    '进行中,执行中,开发中,实施中,处理中,正在进行,部分完成,基本完成,待验证,待验收;当前,进行,正在',
    '已完成,完成,全部完成,已全部完成,已结束;已实现,已交付,已通过,通过,已修复,已解决,已验证,已上线,已发布,已实施,已验收',
    '受阻,阻塞,已阻塞,被阻塞,暂停,已暂停,搁置;失败',
    '已跳过,跳过,已取消,已放弃,已废弃,暂缓;取消,放弃,废弃,延后,推迟',
  ],
  'zh-Hant': ['待開始,未開始,待辦,待處理,待執行', '進行中,執行中,開發中', '已完成,完成', '受阻,暫停', '已跳過,跳過'],
  ja: [
    '未着手,未完了,予定',
    '進行中,作業中,対応中,実装中',
    '完了,完了済み,済み;済',
    '保留,ブロック中',
    'スキップ,中止',
  ],
  ko: ['대기,예정,미완료,대기 중,미착수', '진행 중,진행중', '완료,완료됨', '보류,차단됨', '건너뜀,취소'],
  es: [
    'pendiente,por hacer,no iniciado',
    'en progreso,en curso,en proceso',
    'completado,completada,completo,completa,hecho,terminado,terminada,finalizado,finalizada',
    'bloqueado,bloqueada',
    'omitido,omitida,cancelado,cancelada',
  ],
  pt: [
    'pendente,a fazer,não iniciado,não iniciada',
    'em andamento,em progresso,em curso',
    'concluído,concluída,concluido,concluida,feito',
    'bloqueado,bloqueada',
    'ignorado,ignorada',
  ],
  fr: ['à faire,en attente', 'en cours', 'terminé,terminée,fait,complété,complétée', 'bloqué,bloquée', 'ignoré,annulé'],
  de: [
    'ausstehend,geplant,nicht begonnen;offen',
    'in arbeit,in bearbeitung,laufend',
    'abgeschlossen,erledigt,fertig',
    'blockiert',
    'übersprungen',
  ],
  it: ['da fare,in attesa', 'in corso', 'completato,completata,fatto', 'bloccato,bloccata', 'saltato,saltata'],
  ru: [
    'ожидает,не начато,запланировано,в ожидании',
    'в работе,в процессе',
    'завершено,завершена,завершён,завершен,готово,выполнено,сделано',
    'заблокировано',
    'пропущено,отменено',
  ],
  vi: ['chưa bắt đầu,chưa làm', 'đang làm,đang thực hiện', 'hoàn thành,đã hoàn thành,xong', 'bị chặn', 'bỏ qua'],
  tr: ['bekliyor,beklemede', 'devam ediyor', 'tamamlandı', 'engellendi', 'atlandı'],
  id: ['belum dimulai,belum', 'sedang berjalan', 'selesai', 'terhambat', 'dilewati'],
  ar: ['قيد الانتظار,معلق', 'قيد التنفيذ', 'مكتمل,مكتملة', 'محظور', 'تم التخطي'],
} satisfies Record<string, [string, string, string, string, string]>;

export type Language = keyof typeof WORDS;

export interface StatusWord {
  status: PhaseStatus;
  language: Language;
  isEveryday: boolean;
}

const KNOWN = new Map<string, StatusWord>();
for (const [language, lists] of Object.entries(WORDS) as [Language, string[]][]) {
  PHASE_STATUSES.forEach((status, at) => {
    lists[at]?.split(';').forEach((words, tier) => {
      for (const word of words.split(','))
        if (!KNOWN.has(word)) KNOWN.set(word, { status, language, isEveryday: tier > 0 });
    });
  });
}

const LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Arabic}]`;
const ALTERNATIVES = [...KNOWN.keys()].sort((a, b) => b.length - a.length).join('|');
export const STATUS_WORD = new RegExp(
  `(?<!${LETTER})(?:${ALTERNATIVES.replaceAll(' ', String.raw`(?:[ -]|\\?_)`)})(?!${LETTER})`,
  'giu',
);

export function meaningOf(word: string): StatusWord | undefined {
  return KNOWN.get(word.toLowerCase().replace(/\\?_|-/g, ' '));
}

export function wordFor(status: PhaseStatus, language: Language): string {
  return WORDS[language][PHASE_STATUSES.indexOf(status)]?.split(/[,;]/)[0] ?? status;
}

/** The first of each is the one to write. */
export const EMOJI: Record<PhaseStatus, string[]> = {
  pending: ['⏳', '⬜', '☐', '🔲', '◻', '□', '🔜', '⌛', '⚪', '📋', '📝', '🔴'],
  in_progress: ['🔄', '🚧', '🟡', '🔵', '🟠', '🔨', '🔧', '▶', '🏗', '🟨', '⚠'],
  complete: ['✅', '✔', '☑', '✓', '√', '🟢', '🟩'],
  blocked: ['⛔', '🚫', '⏸', '❌', '🛑'],
  skipped: ['⏭️', '⏭'],
};
/** These also mark priorities, or only decorate. */
export const AMBIGUOUS_EMOJI = /[⚪📋📝🔴🟡🔵🟠🔨🔧▶🏗🟨⚠🟢🟩√]/u;
export const STATUS_EMOJI = new RegExp(`(?:${Object.values(EMOJI).flat().join('|')})\uFE0F?`, 'gu');

export function statusOfEmoji(emoji: string): PhaseStatus | undefined {
  return PHASE_STATUSES.find((status) => EMOJI[status].includes(emoji.replace('\uFE0F', '')));
}

export const MARKS: Record<PhaseStatus, string[]> = {
  pending: [' '],
  in_progress: ['/', '~', '>', '*', '.', '→'],
  complete: ['x', 'X'],
  blocked: ['!'],
  skipped: ['-'],
};

export function statusOfMark(mark: string): PhaseStatus {
  return (
    PHASE_STATUSES.find((status) => MARKS[status].includes(mark.trim())) ?? statusOfEmoji(mark.trim()) ?? 'pending'
  );
}
