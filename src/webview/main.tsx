import '@vscode/codicons/dist/codicon.css';
import { config } from '@vscode/l10n';
import { render, type JSX } from 'preact';
import '../../media/styles/base.css';
import '../../media/styles/overview.css';
import '../../media/styles/panel.css';
import '../../media/styles/review.css';
import '../../media/styles/timeline.css';
import type { Page, ToPage } from '../editor/panels/messages';
import { Changes } from './changes';
import { recall, remember, send } from './host';
import { Overview } from './overview';
import { PanelView } from './panel';
import { Trusted } from './parts';
import { Review } from './review';

function PageView({ page }: { page: Page }): JSX.Element {
  switch (page.kind) {
    case 'overview':
      return <Overview page={page} />;
    case 'review':
      // A changed plan is a new page: no yes carries over from the text before.
      return <Review key={page.digest} page={page} />;
    case 'changes':
      return <Changes page={page} />;
    case 'panel':
      return <PanelView key={JSON.stringify(page.request)} page={page} />;
    case 'gone':
      return <p class="empty">{page.message}</p>;
  }
}

let isFirst = true;

window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
  config({ contents: data.translations });
  render(
    <Trusted.Provider value={data.trusted}>
      <PageView page={data.page} />
    </Trusted.Provider>,
    document.querySelector('main') ?? document.body,
  );
  if (isFirst) window.scrollTo(0, Number(recall('scroll') ?? 0));
  isFirst = false;
});
window.addEventListener('scrollend', () => remember('scroll', window.scrollY));
send({ type: 'ready' });
