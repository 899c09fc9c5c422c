import { Fragment, type ReactElement } from 'react';
import { formatAmong, formatClock, formatCount, plural } from '../../../analysis/format-number';
import type { ProbeReply, Reading, XAxis } from '../../../protocol/charts';
import { PathText, Swatch } from '../../controls/labels';
import { type ChartLook, nameOfTrace } from './chart-look';
import { describeXAxis, formatX } from './x-axis';

const LEAST_DIGITS = 5;

/** A tooltip's content: the values at the cursor, highest first. */
export function Readings({
  probed,
  axis,
  look,
  hint,
}: {
  probed: ProbeReply;
  axis: XAxis;
  look: ChartLook;
  hint: string;
}): ReactElement {
  const { x, readings, total } = probed;
  const { step, wallTime } = readings.find(({ isNearest }) => isNearest) ?? readings[0] ?? {};
  const hasRaw = readings.some(({ raw }) => raw !== undefined);
  const format = formatAmong(
    readings.flatMap(({ value, raw = NaN, band }) => [
      value,
      raw,
      band?.lowest.value ?? NaN,
      band?.highest.value ?? NaN,
    ]),
    LEAST_DIGITS,
  );
  const details = [
    axis !== 'step' && step !== undefined && `step ${formatCount(step)}`,
    axis !== 'clock' && wallTime !== undefined && formatClock(wallTime),
  ];
  return (
    <>
      <p>
        <strong>
          {describeXAxis(axis).title} {formatX(axis, x)}
        </strong>
        <span className="muted">{details.map((detail) => detail && ` · ${detail}`)}</span>
      </p>
      <table>
        <tbody>
          {hasRaw && (
            <tr className="muted">
              <td />
              <td>smoothed</td>
              <td>logged</td>
            </tr>
          )}
          {readings.map((reading, index) => {
            const skipped = reading.place - (readings[index - 1]?.place ?? -1) - 1;
            return (
              <Fragment key={reading.place}>
                {skipped > 0 && (
                  <tr className="muted">
                    <td>… {formatCount(skipped)} more</td>
                  </tr>
                )}
                <ReadingRows
                  reading={reading}
                  look={look}
                  hasRaw={hasRaw}
                  format={format}
                  heading={{ axis, x, step }}
                  marksNearest={total > 1}
                />
              </Fragment>
            );
          })}
        </tbody>
      </table>
      <p className="hint">{hint}</p>
    </>
  );
}

function ReadingRows(props: {
  reading: Reading;
  look: ChartLook;
  hasRaw: boolean;
  format(value: number): string;
  /** The position in the tooltip's heading. A row whose point lies elsewhere says where. */
  heading: { axis: XAxis; x: number; step?: number };
  marksNearest: boolean;
}): ReactElement {
  const { reading, look, hasRaw, format, heading, marksNearest } = props;
  const { value, raw, step, band, difference, isNearest, isReplaced } = reading;
  const at = (x: number): string | false => x !== heading.x && `at ${formatX(heading.axis, x)}`;
  const claimedStep = heading.axis === 'step' ? reading.x : heading.step;
  const { bandCenter } = look.settings;
  const remarks = [
    band && `${bandCenter} of ${band.runs === band.of ? band.of : `${band.runs} of ${band.of}`}`,
    isReplaced && 'replaced',
    reading.isStray && 'stray',
    at(difference?.x ?? reading.x),
    step !== undefined && step !== claimedStep && `step ${formatCount(step)}`,
    difference && difference.referenceX !== difference.x && `against ${formatX(heading.axis, difference.referenceX)}`,
  ];
  const nearbyEnds = new Set(band?.nearby?.range.map((x) => formatX(heading.axis, x)));
  return (
    <>
      <tr className={isNearest && marksNearest ? 'nearest' : undefined}>
        <td>
          <div className="row">
            <Swatch color={look.colorOf(reading)} />
            <PathText text={nameOfTrace(look, reading)} />
            {remarks.some(Boolean) && <span className="muted">{remarks.filter(Boolean).join(', ')}</span>}
          </div>
        </td>
        <td>{format(value)}</td>
        {hasRaw && <td>{raw !== undefined && format(raw)}</td>}
      </tr>
      {band?.nearby && (
        <tr className="muted">
          <td className="indented" colSpan={2}>
            with {plural(band.nearby.runs, 'run')} at {[...nearbyEnds].join(' to ')}
          </td>
        </tr>
      )}
      {band &&
        (['highest', 'lowest'] as const).map((end) => (
          <tr key={end} className="muted">
            <td className="indented">
              <div className="row">
                <span>{end}: </span>
                <PathText text={look.labelOf(band[end].run)} />
                {at(band[end].x) && <span> {at(band[end].x)}</span>}
              </div>
            </td>
            <td>{format(band[end].value)}</td>
          </tr>
        ))}
    </>
  );
}
