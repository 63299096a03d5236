import { slug } from './src/slug.js';

console.log(slug(process.argv[2] ?? ''));
