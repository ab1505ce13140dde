#!/usr/bin/env node
/** Scripts call the task commands most, so those have a small program of their own. */
import { setFlagsFromString } from 'node:v8';
import { wordsIn } from '../formats/command-words';
import { runCompiled } from '../store/code-cache';

const [command = '', subcommand = ''] = wordsIn(process.argv.slice(2));
// These parse every task and are then over, before V8's inlining has repaid the cores that compile it.
if (command === 'queue' || (command === 'task' && subcommand === 'list')) setFlagsFromString('--no-turbo-inlining');
if (command === 'task') runCompiled('cli-tasks', subcommand);
else runCompiled(command === 'queue' ? 'cli-tasks' : 'cli-all', command);
