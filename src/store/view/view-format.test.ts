import { deflateSync } from 'fflate';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { viewOf } from '../../format/bytes';
import { maskedCrc } from '../../format/records/crc32c';
import { decodeFragment, encodeFragment } from '../location/link';
import { openSavedView, parseViewFile, savedViews, toSavedView } from './saved-views';
import { DEFAULT_VIEW } from './view';
import { restoreView, VIEW_VERSION } from './view-format';

// People have links and files like these two. Never edit them: a change of format needs an upgrade that opens them.
const LINK_1 =
  'view=1.Oqf_8n1TS44TMRC9ysgs6ZnpJJORaIkNoGwIbDIIoSgzcrorHStu27LdMCFE4hjsWHMOLsQReGXng2bBql1lv1evql7vRJRLUQkvzSaIAlE7UTqSR25qQ_j2-9efnz--42ajTINkqKWWHrHvzell63pkAmmqo7JGVDvR2YZwY43e5sdBVHN--FAi5u9QLPYAORu1atfxeI007r3tnTItMy234HEyopQB9HiqhPYv5_fXi-cCNEn_xNvuTraoFH1Phaittv4Vw_VB8SxuNbGSHUdZOSoWQsslaW5P2y8IExLhs7oejQYDsYemQDFCEtCn7pYSMynEI44YXEXO1mvEKkxt--moInTWxnVqpry6_Sd-myfaUaMkd8ZsM-dJctaNL92LMbfmpCGdqubZVy3Fh6g6CMD2VNSs5KNULA4s23cKjZV8kBBWXo1Z0AejldkQmLOor9Z2jJePCtQiRHI8IWlasM0HxXCxR2nVyZYqSGrUabErL3PphKkuB4UwcS2q4Z4R_-e9Kcvitix579iuoWaWOG7GkItEssjTJjH5ug_Rdq_X0se8O8UTGmS7JpDrz6_PBrl_b32HVyt8ei2zAw-8F9cXZxCv1zoys-zfNOxkwYr_AVGtpA4E0bBF3_H1CKS91rPaE3Glp6IL0ajQqRComWDL2TbozalN0pjsesd_HuZoPcy_O5CDbG1DTC56Q6GmhM5rSysJU_UZs8yS_gI';
const FILE_1 =
  '{"format":"rankboard-view","version":1,"name":"Slow rank","view":{"tab":"ranks","tagFilter":"Loss|é😀","kind":"scalar","runFilter":"gpu","selection":{"mode":"only","runs":["gpu_0","gpu_2"]},"spotlight":["gpu_2"],"grouping":{"by":"pattern","pattern":"lr=[^/]+"},"ranksFromTags":true,"colorBy":"lr","runStyles":[{"run":"gpu_2","label":"slow","color":"#cc3311"}],"settings":{"mode":"band","x":"tag:epoch","isLogY":true,"smoothing":0.6,"smoothingKind":"median","bandSpread":"p5-p95"},"panels":{"scalar:get_time":{"title":"Waiting","yMin":0,"yMax":0.5,"isUnlinked":true,"zoom":{"axis":"step","range":[1,2]}},"image:prediction":{"frame":{"step":-1,"nth":2}}},"zoom":{"axis":"step","range":[400,600]},"pinnedStep":450,"pins":["scalar:get_time"],"customCharts":[{"id":"1","tags":["put_time"],"pattern":"^Norm","formulas":["get_time / put_time"]}],"openSections":{"group:Loss":false},"columns":3,"fullScreen":"scalar:get_time","dismissedFindings":["spike"],"ranksTab":{"sort":{"column":"host","isDescending":true}},"isLive":false}}';

/** What both mean, in today's shape. */
const VIEW = {
  ...DEFAULT_VIEW,
  ...{
    tab: 'ranks',
    tagFilter: 'Loss|é😀',
    kind: 'scalar',
    runFilter: 'gpu',
    selection: { mode: 'only', runs: ['name:gpu_0', 'name:gpu_2'] },
    spotlight: ['name:gpu_2'],
    grouping: { by: 'pattern', pattern: 'lr=[^/]+' },
    ranksFromTags: true,
    joinsResumed: false,
    colorBy: 'lr',
    runStyles: [{ run: 'name:gpu_2', label: 'slow', color: '#cc3311' }],
    settings: {
      choosesLogY: false,
      hue: 'tag',
      mode: 'band',
      x: 'tag:epoch',
      isLogY: true,
      smoothing: 0.6,
      smoothingKind: 'median',
      bandSpread: 'p5-p95',
    },
    panels: {
      'scalar:get_time': {
        title: 'Waiting',
        yMin: 0,
        yMax: 0.5,
        isUnlinked: true,
        zoom: { axis: 'step', range: [1, 2] },
      },
      'image:prediction': { frame: { step: -1, nth: 2 } },
    },
    zoom: { axis: 'step', range: [400, 600] },
    pinnedStep: 450,
    pins: ['scalar:get_time'],
    customCharts: [{ id: '1', tags: ['put_time'], pattern: '^Norm', formulas: ['get_time / put_time'] }],
    openSections: { 'group:Loss': false },
    leadsWithKeyMetrics: false,
    columns: 3,
    fullScreen: 'scalar:get_time',
    dismissedFindings: ['name:spike'],
    ranksTab: { sort: { column: 'host', isDescending: true } },
    isLive: false,
  },
};

function linkTo(json) {
  const packed = Buffer.concat([Buffer.alloc(4), deflateSync(Buffer.from(json))]);
  packed.writeInt32BE(maskedCrc(viewOf(packed), 4, packed.length));
  return `#view=${VIEW_VERSION}.${packed.toString('base64url')}`;
}

describe('a link', () => {
  it('of version 1 has neither variants nor joined runs', () => {
    expect(restoreView(1, {}).view).toMatchObject({ grouping: { by: 'ranks' }, joinsResumed: false });
  });

  it.each(['', '.', ')'])('of version 1 opens, with “%s” after it', (punctuation) => {
    expect(decodeFragment(`#${LINK_1}${punctuation}`)).toEqual({ view: VIEW });
  });

  it('to the default view has no fragment', () => {
    expect([encodeFragment(DEFAULT_VIEW), decodeFragment('#')]).toEqual(['', { view: DEFAULT_VIEW }]);
  });

  it('that is cut anywhere is garbled', () => {
    for (let length = 1; length < LINK_1.length; length++) {
      expect(decodeFragment(LINK_1.slice(0, length))).toEqual({ problem: 'garbled' });
    }
  });

  it('from a newer version says so, whatever it holds', () => {
    expect(decodeFragment(`#view=${VIEW_VERSION + 1}.?~`)).toEqual({ problem: 'newer' });
  });

  it.each(['[]', 'null', '{', '{"tab":"x"}', '{"settings":{"smoothing":1}}', '{"zoom":{"axis":"step","range":[2,1]}}'])(
    'with a sound checksum around %s is garbled',
    (json) => expect(decodeFragment(linkTo(json))).toEqual({ problem: 'garbled' }),
  );

  it('takes no unknown field, and no prototype', () => {
    const { view } = decodeFragment(
      linkTo('{"later":1,"__proto__":{"tab":"runs"},"panels":{"__proto__":{"title":"x"}}}'),
    );
    expect(view).toStrictEqual(DEFAULT_VIEW);
    expect(view.panels.title).toBeUndefined();
  });

  it('is neither made nor read past 64 KiB, nor unpacked without end', () => {
    const runs = Array.from({ length: 20_000 }, (_, index) => Math.sin(index).toString(36));
    expect(encodeFragment({ ...DEFAULT_VIEW, spotlight: runs })).toBeUndefined();
    expect(decodeFragment(linkTo(JSON.stringify({ spotlight: runs })))).toEqual({ problem: 'too-long' });
    expect(decodeFragment(linkTo(JSON.stringify({ tagFilter: 'a'.repeat(2e7) })))).toEqual({ problem: 'garbled' });
  });
});

describe('a saved view', () => {
  afterEach(() => void vi.unstubAllGlobals());
  const fromWindows = `\uFEFF${JSON.stringify(JSON.parse(FILE_1), null, 2).replaceAll('\n', '\r\n')}\r\n`;

  it.each([FILE_1, fromWindows])('of version 1 opens, with a byte-order mark and CRLF too (%#)', (text) => {
    const { saved } = parseViewFile('a.json', text);
    expect([saved.name, openSavedView(saved)]).toEqual(['Slow rank', { view: VIEW }]);
  });

  it('leaves out what was chosen of one logdir', () => {
    expect(toSavedView('a', { ...DEFAULT_VIEW, chosenDirs: [{ logdir: 0, dirs: 'all' }] }).view).toEqual({});
  });

  it.each([
    [FILE_1.slice(0, -9), 'is not a saved view'],
    ['{"files":[]}', 'is not a saved view'],
    [FILE_1.replace('"version":1', `"version":${VIEW_VERSION + 1}`), 'was saved by a newer Rankboard'],
    [FILE_1.replace('"band"', '7'), 'is damaged'],
  ])('names the file and what is wrong with it (%#)', (text, words) => {
    expect(parseViewFile('a.json', text).problem).toContain(`“a.json” ${words}`);
  });

  it('is kept in the browser, which may be full or blocked, or hold a damaged one', () => {
    const items = new Map([['rankboard:views', `{"version":1,"value":[{"damaged":1},${FILE_1}]}`]]);
    vi.stubGlobal('localStorage', { getItem: (key) => items.get(key), setItem: (key, text) => items.set(key, text) });
    expect(savedViews.write([...savedViews.read(), toSavedView('new', VIEW)])).toBeUndefined();
    expect(savedViews.read().map(openSavedView)).toEqual([{ view: VIEW }, { view: VIEW }]);
    for (const [name, words] of [
      ['QuotaExceededError', 'is full'],
      ['SecurityError', 'blocks storage'],
    ]) {
      const refuse = () => {
        throw new DOMException('', name);
      };
      vi.stubGlobal('localStorage', { getItem: refuse, setItem: refuse });
      expect([savedViews.read(), savedViews.write([])]).toEqual([[], expect.stringContaining(words)]);
    }
  });
});
