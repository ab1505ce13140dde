import assert from 'node:assert/strict';
import {
  complaintIn,
  errorInLog,
  errorInThought,
  resetTimeIn,
  speaksOfLimit,
  speaksOfLogin,
} from '../../src/formats/provider-messages';

const GEMINI_ERROR =
  '{"error":{"code":429,"message":"You exceeded your current quota, please check your plan and billing details.","status":"RESOURCE_EXHAUSTED"}}';
const OPENCODE_LOG =
  'timestamp=2027-01-02T09:52:14.423Z level=ERROR run=027272ed message="stream error" providerID=scripted modelID=model session.id=ses_d2a2f9de0ffeOznbOoJG512fGZ small=false agent=build mode=primary error.error="AI_APICallError: You exceeded your current quota, please check your plan."\n';

/** As the real agents printed them, around the errors of a scripted model. */
const LIMITS = [
  "API Error: Request rejected (429) · This request would exceed your account's rate limit. Please try again later.",
  'API Error: Request rejected (429) · Slow down.',
  'You’ve hit your usage limit. Try again later.',
  'exceeded retry limit, last status: 429 Too Many Requests, request id: req-JTcZM2VwujkrDg9T',
  'ERROR: Reconnecting... 1/5',
  GEMINI_ERROR,
  'AI_APICallError: You exceeded your current quota, please check your plan.',
  'Error: 429 Slow down.',
];
const LOGINS = [
  'Authentication required',
  'Not logged in · Please run /login',
  'Error: Not logged in. Run `codex login` or set CODEX_API_KEY.',
  'Internal error: Incorrect API key provided',
  'Error: Authentication failed with provider at http://127.0.0.1:40933/v1 (HTTP 401).',
];
const NEITHER = [
  'Info: Operation cancelled by user',
  'WARNING: This thread is configured to ask a human for approval.',
  'grep: NOTES.md: No such file or directory',
];

describe("a provider's message", () => {
  for (const [kind, messages] of Object.entries({ 'a limit': LIMITS, 'a login': LOGINS, neither: NEITHER })) {
    for (const message of messages) {
      it(`is about ${kind}: ${message.slice(0, 70)}`, () => {
        assert.deepEqual([speaksOfLimit(message), speaksOfLogin(message)], [kind === 'a limit', kind === 'a login']);
      });
    }
  }

  it('begins at the last line that speaks of trouble', () => {
    assert.equal(complaintIn('Handle unauthorized users\nError: 429\n  Slow down.\n'), 'Error: 429\n  Slow down.');
    assert.equal(complaintIn(NEITHER.join('\n')), undefined);
  });

  it("is found in Gemini's notice of a retry, less the delay, and in no other thought", () => {
    assert.equal(errorInThought(`[Retry 1/10] ${GEMINI_ERROR}. Retrying in 6s...`), GEMINI_ERROR);
    assert.equal(errorInThought('I should print [Retry 1/10] on a rate limit.'), undefined);
  });

  it("is found in OpenCode's log, unless it is about a side request", () => {
    assert.equal(errorInLog(OPENCODE_LOG), 'AI_APICallError: You exceeded your current quota, please check your plan.');
    assert.equal(errorInLog(OPENCODE_LOG.replace('small=false', 'small=true')), undefined);
  });

  // The scripted model's errors named no time, so these are written for the test.
  const now = new Date(2027, 0, 2, 10, 0);
  const RESETS: [string, Date | undefined][] = [
    ['Usage limit reached|1798900000', new Date(1_798_900_000_000)],
    ['Try again in 1 hour 30 minutes.', new Date(2027, 0, 2, 11, 30)],
    ['Please retry in 34.5s.', new Date(2027, 0, 2, 10, 0, 34, 500)],
    ['Try again in 250ms.', new Date(2027, 0, 2, 10, 0, 0, 250)],
    ['You’ve hit your usage limit. Try again at 3:05 PM.', new Date(2027, 0, 2, 15, 5)],
    ["You've hit your limit · resets 9am", new Date(2027, 0, 3, 9, 0)],
    ['You’ve hit your usage limit. Try again later.', undefined],
  ];
  for (const [message, time] of RESETS) {
    it(`gives ${time ? 'the' : 'no'} time at which the limit ends: ${message}`, () => {
      assert.equal(resetTimeIn(message, now), time?.getTime());
    });
  }

  const ZONED: [string, string, string | undefined][] = [
    ['resets 9am (Europe/Paris)', '2027-01-02T03:00Z', '2027-01-02T08:00Z'],
    ['resets 9am (Europe/Paris)', '2027-07-02T03:00Z', '2027-07-02T07:00Z'],
    ['resets 9am (Europe/Paris)', '2027-03-27T20:00Z', '2027-03-28T07:00Z'],
    ['resets 9am (Europe/Paris)', '2027-01-02T08:00:20Z', undefined],
    ['resets 12:30am (Asia/Kolkata)', '2027-01-02T12:00Z', '2027-01-02T19:00Z'],
    ['resets 11pm (America/Argentina/Buenos_Aires)', '2027-01-03T01:00Z', '2027-01-03T02:00Z'],
    ['Try again at 15:05 UTC.', '2027-01-02T12:00Z', '2027-01-02T15:05Z'],
    ['resets Jan 5, 9am (Asia/Shanghai)', '2026-12-31T12:00Z', '2027-01-05T01:00Z'],
    ['resets Jan 5 at 9am (Asia/Shanghai)', '2027-01-05T01:05Z', undefined],
  ];
  for (const [message, at, time] of ZONED) {
    it(`reads "${message}" in its own zone, at ${at}`, () => {
      assert.equal(resetTimeIn(message, new Date(at)), time && Date.parse(time));
    });
  }

  it('takes a zone that it does not know for the local one', () => {
    assert.equal(resetTimeIn('resets 11am (Mars/Olympus)', now), new Date(2027, 0, 2, 11).getTime());
  });

  it('does not put a time that has just passed a day ahead', () => {
    assert.equal(resetTimeIn('Limit reached · resets 3am', new Date(2027, 0, 2, 3, 0, 20)), undefined);
  });
});
