import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const LAYERS = [
  'format',
  'sources',
  'segments',
  'model',
  'analysis',
  'protocol',
  'engine',
  'runtime',
  'store',
  'ui',
  'library',
  'cli',
];
const PAGE_LAYERS = ['store', 'ui'];
const TESTS = ['**/*.test.{ts,tsx}', 'e2e/**', 'bench/**'];

const layerRules = LAYERS.map((layer, index) => {
  const skipsPage = index > LAYERS.indexOf('ui');
  const barred = [...LAYERS.slice(index + 1), ...(skipsPage ? PAGE_LAYERS : [])];
  // The page knows the engine only through the protocol.
  if (PAGE_LAYERS.includes(layer)) barred.push('engine');
  const patterns = [
    {
      regex: `^(\\.\\./)+(${barred.join('|')})/`,
      message: 'A layer imports only from those before it, and the page not from engine/.',
    },
    PAGE_LAYERS.includes(layer)
      ? { regex: '^node:', message: 'The page cannot use Node modules.' }
      : { regex: '^(react|react-dom|zustand|recharts)(/|$)', message: 'Only store/ and ui/ know about React.' },
  ];
  return {
    files: [`src/${layer}/**/*.{ts,tsx}`],
    ignores: TESTS,
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
});

export default defineConfig(
  { ignores: ['dist', 'lib', 'src/format/generated', 'test-results', 'playwright-report'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['src/**/*.{ts,tsx}', 'scripts/**/*.ts'],
    ignores: TESTS,
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // A class imported only as a type would otherwise bring its whole module into the bundle.
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
      '@typescript-eslint/no-import-type-side-effects': 'error',
    },
  },
  {
    files: ['src/{store,ui}/**/*.{ts,tsx}'],
    plugins: { 'react-hooks': reactHooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  layerRules,
  {
    files: ['src/**/*.test.{ts,tsx}'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^(\\.\\./)+(e2e|bench)/', message: 'Nothing in src/ imports from outside it.' }] },
      ],
    },
  },
);
