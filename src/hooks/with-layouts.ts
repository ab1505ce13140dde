/** The hook program's other half. It is built apart, since the other layouts would nearly double what each call reads. */
import { finder } from '../operations/focus';
import { answerCall, type Call } from './answer';

export function answerWithLayouts(call: Call): Promise<string> {
  return answerCall(call, finder);
}
