import { wordsIn } from '../formats/command-words';
import { runCommandLine } from './program';

const [name] = wordsIn(process.argv.slice(2));
runCommandLine([name === 'queue' ? () => import('./commands/queue') : () => import('./commands/task')]);
