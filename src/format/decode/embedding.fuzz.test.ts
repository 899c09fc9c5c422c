import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bytesOf } from '../bytes';
import { inChunks } from '../testing/read-log';
import { cellsIn, parseMetadata } from './embedding-metadata';
import { BadTensor, type EmbeddingTensor, TensorReader } from './embedding-tensor';

function read(content: string | Uint8Array, shape: number[] = [], sizes = [2 ** 20]): EmbeddingTensor {
  const reader = new TensorReader(shape);
  for (const chunk of inChunks(typeof content === 'string' ? bytesOf(content) : content, sizes)) reader.push(chunk);
  return reader.finish();
}

const chunkSizes = fc.array(fc.integer({ min: 1, max: 5000 }), { minLength: 1, maxLength: 3 });
const matrices = fc.integer({ min: 1, max: 20 }).chain((length) => {
  const row = fc.float32Array({ minLength: length, maxLength: length, noNaN: true, noDefaultInfinity: true });
  return fc.array(row, { minLength: 1, maxLength: 60, size: 'max' });
});
const plain = (rows: Float32Array[]): string[] => rows.map((row) => row.join());

it('reads text in any spelling and any pieces', () => {
  const spellings = [String, (part: number) => part.toExponential(18).replace(/e([+-])(\d)$/, 'e$10$2')];
  const styles = fc.record({
    spell: fc.constantFrom(...spellings),
    between: fc.constantFrom('\t', ' '),
    end: fc.constantFrom('\n', '\r\n', '\t\n', '\n\n', '\r'),
    mark: fc.constantFrom('', '\uFEFF'),
  });
  fc.assert(
    fc.property(matrices, styles, chunkSizes, (rows, { spell, between, end, mark }, sizes) => {
      const tensor = read(mark + rows.map((row) => Array.from(row, spell).join(between)).join(end), [], sizes);
      expect([plain(tensor.rows), tensor.problems]).toEqual([plain(rows), []]);
    }),
  );
});

it('reads raw floats in any pieces, and the whole points of a cut file', () => {
  fc.assert(
    fc.property(matrices, chunkSizes, fc.boolean(), (given, sizes, isCut) => {
      const rows = [given[0].map(() => 1), ...given];
      const bytes = new Uint8Array(Float32Array.from(rows.flatMap((row) => [...row])).buffer);
      const tensor = read(isCut ? bytes.subarray(0, -1) : bytes, [rows.length, rows[0].length], sizes);
      expect(plain(tensor.rows)).toEqual(plain(isCut ? rows.slice(0, -1) : rows));
      expect(tensor.problems).toHaveLength(Number(isCut));
    }),
  );
});

it('gives finite rows of one length for any bytes, or says why not', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0123.-+e\t\n\r ', 'nan', 'e-05', '\t1\n'), size: 'medium' });
  fc.assert(
    fc.property(
      fc.oneof(text, fc.uint8Array()),
      fc.array(fc.integer({ min: -1, max: 5 }), { maxLength: 3 }),
      (content, shape) => {
        try {
          const { rows, pointOfRow, points, dimensions, problems } = read(content, shape);
          expect(rows.every((row) => row.length === dimensions && row.every(Number.isFinite))).toBe(true);
          expect(pointOfRow).toHaveLength(rows.length);
          expect(rows.length === points || problems.length > 0).toBe(true);
        } catch (error) {
          if (!(error instanceof BadTensor)) throw error;
        }
      },
    ),
  );
});

it('keeps each point’s number when others are left out', () => {
  expect(read('1\t2\nnan\t0\n3\n4\tx\n5\t6\n')).toMatchObject({
    points: 5,
    pointOfRow: [0, 4],
    problems: [
      '1 of its points is left out for holding NaN or infinity.',
      '2 of its points are left out. Line 3 has a length of 1, not 2. Write a point per line, as numbers with tabs between them, and no header.',
    ],
  });
  expect(() => read('x\ty\n1\t2\n')).toThrow('Line 1 has “x”, which is not a number.');
  expect(() => read('1\t\t2\n')).toThrow('Line 1 has an empty cell.');
  expect(() => read(new Uint8Array(64), [2, 4])).toThrow('longer than 2 × 4 numbers');
  expect(() => read('1\t'.repeat(70_000))).toThrow('70,000 dimensions, past the limit');
});

it.each([
  ['a\tb\n1\t2\n3\t4\n', ['a', 'b'], ['1\t2', '3\t4'], 0],
  ['x\r\ny\r\n', ['label'], ['x', 'y'], 0],
  ['\ny\n', ['label'], ['', 'y'], 0],
  ['word\nx\ny\n', ['word'], ['x', 'y'], 1],
  ['1\t2\n3\t4\n', ['column 1', 'column 2'], ['1\t2', '3\t4'], 1],
  ['\ta\ta\n0\t1\t2\n1\t3\t4\n', ['column 1', 'a', 'a (3)'], ['0\t1\t2', '1\t3\t4'], 0],
  ['x\n', ['label'], ['x'], 1],
  ['x\t\ny\t\n', ['label'], ['x', 'y'], 0],
  ['"a"\t"b"\n"x ""y"" z"\t1\n"w"\t2\n', ['a', 'b'], ['x "y" z\t1', 'w\t2'], 0],
  ['"x"\n"y"\n', ['label'], ['x', 'y'], 0],
  ['"x"\n"\n', ['label'], ['"x"', '"'], 0],
  ['a\tb\n1\t2\t3\n4\t5\n', ['a', 'b'], ['1\t2\t3', '4\t5'], 1],
  ['x\ncaf\uFFFD\n', ['label'], ['x', 'caf\uFFFD'], 1],
])('reads the metadata %j of two points', (text, columns, lines, problems) => {
  expect(parseMetadata(text, 2)).toMatchObject({ columns, lines, problems: { length: problems } });
});

it('gives any metadata distinct columns, and a line for each point or a problem', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab "\t\n\r', ' (2)'), size: 'medium' });
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 12 }), (content, points) => {
      const { columns, lines, problems } = parseMetadata(content, points);
      expect(new Set(columns).size).toBe(columns.length);
      expect(lines.length === points || (lines.length < points && problems.length > 0)).toBe(true);
      expect(lines.flatMap((line) => cellsIn(line)).join()).not.toMatch(/[\t\n]/);
    }),
  );
});
