import { t } from '@vscode/l10n';
import { randomUUID } from 'node:crypto';
import { Refusal } from '../model/problem';
import type { Offer } from './action';

const MAX_OPEN = 100;

/** The previews that may still be applied, each once, by its token. */
export class Offers {
  private readonly open = new Map<string, Offer>();

  add(offer: Offer): string {
    const token = randomUUID().slice(0, 8);
    this.open.set(token, offer);
    for (const oldest of [...this.open.keys()].slice(0, -MAX_OPEN)) this.open.delete(oldest);
    return token;
  }

  /** A client asks its user by showing a call's arguments, and a token alone would tell them nothing. */
  take(token: string, summary: string): Offer {
    const offer = this.open.get(token);
    if (!offer) throw new Refusal(t('No open preview has this token. Preview it again.'));
    if (summary !== offer.summary) throw new Refusal(t('The summary of this preview is: {0}', offer.summary));
    this.open.delete(token);
    return offer;
  }
}
