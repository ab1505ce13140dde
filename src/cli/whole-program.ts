import { wordsIn } from '../formats/command-words';
import { runCommandLine, type CommandModule } from './program';

/** Only the module of the command in hand is loaded. */
const MODULES: [names: string[], load: () => Promise<CommandModule>][] = [
  [['init', 'agent', 'config', 'connect', 'disconnect'], () => import('./commands/setup')],
  [['hook'], () => import('./commands/hook')],
  [['project'], () => import('./commands/project')],
  [['task'], () => import('./commands/task')],
  [['queue'], () => import('./commands/queue')],
  [['plan'], () => import('./commands/plan')],
  [['planning'], () => import('./commands/planning')],
  [['advise'], () => import('./commands/advise')],
  [['context', 'catch-up', 'history', 'memory', 'bind', 'unbind', 'drift'], () => import('./commands/memory')],
  [['delegate'], () => import('./commands/delegate')],
  [['repo'], () => import('./commands/repo')],
  [['step'], () => import('./commands/step')],
  [['panel', 'docmap', 'search', 'doctor'], () => import('./commands/panel')],
  [['trash'], () => import('./commands/trash')],
  [['github'], () => import('./commands/github')],
  [['mcp'], () => import('./commands/mcp')],
  [['review'], () => import('./commands/review')],
  [
    ['role', 'run', 'resume', 'preflight', 'stop', 'note', 'answer', 'take-over', 'transcript'],
    () => import('./commands/run'),
  ],
];

const [name = ''] = wordsIn(process.argv.slice(2));
const named = MODULES.filter(([names]) => names.includes(name));
runCommandLine((named.length > 0 ? named : MODULES).map(([, load]) => load));
