import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bytesOf } from '../bytes';
import { parseProjectorConfig } from './projector-config';

const WRITTEN = `# By hand
model_checkpoint_path: 'model.ckpt'
embeddings: < tensor_name: "caf\\303\\251" ":1", tensor_shape: [120, 16]; unknown { deep: true }
  sprite { image_path: "a\\\\b.png" single_image_dim: 8 single_image_dim: 4 } >
embeddings { tensor_name: "second" tensor_path: "00100/head%2flogits/tensors.tsv" }
`;

it('reads every spelling of the text format', () => {
  expect(parseProjectorConfig(WRITTEN)).toEqual({
    checkpoint: 'model.ckpt',
    embeddings: [
      { name: 'café:1', shape: [120, 16], spritePath: 'a\\b.png', spriteCell: [8, 4] },
      { name: 'second', tensorPath: '00100/head%2flogits/tensors.tsv', shape: [], spriteCell: [] },
    ],
  });
});

it('keeps the entries before a cut, and names its line', () => {
  expect(parseProjectorConfig(WRITTEN.slice(0, -12))).toMatchObject({ embeddings: [{ name: 'café:1' }], badLine: 5 });
});

it('gives back any name that is written in octal', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (name) => {
      const octal = Array.from(bytesOf(name), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
      expect(parseProjectorConfig(`embeddings { tensor_name: "${octal}" }`).embeddings[0].name).toBe(name);
    }),
  );
});

it('ends on any damage', () => {
  const scrap = fc.string({ unit: fc.constantFrom(...'{}<>[]:,"\'\\#\nx1 ') });
  fc.assert(
    fc.property(fc.nat(WRITTEN.length), fc.nat(20), scrap, (at, removed, added) => {
      const { embeddings } = parseProjectorConfig(WRITTEN.slice(0, at) + added + WRITTEN.slice(at + removed));
      expect(embeddings.length).toBeLessThanOrEqual(3);
    }),
  );
});
