// Reads and writes small zip files, with the browser's own decompression.
const [FILE, ENTRY, END] = [0x04034b50, 0x02014b50, 0x06054b50];
const [STORED, UTF8, VERSION] = [0, 0x800, 20];

// `files` maps each path to its bytes.
export function writeZip(files) {
  const now = new Date();
  const time = (now.getHours() << 11) | (now.getMinutes() << 5);
  const day = ((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate();
  const [body, index] = [[], []];
  for (const [path, bytes] of files) {
    const name = new TextEncoder().encode(path);
    const about = [
      shorts(VERSION, UTF8, STORED, time, day),
      longs(crc32(bytes), bytes.length, bytes.length),
      shorts(name.length, 0),
    ];
    index.push(longs(ENTRY), shorts(VERSION), ...about, shorts(0, 0, 0), longs(0, size(body)), name);
    body.push(longs(FILE), ...about, name, bytes);
  }
  const end = [shorts(0, 0, files.size, files.size), longs(size(index), size(body)), shorts(0)];
  return new Blob([...body, ...index, longs(END), ...end], { type: "application/zip" });
}

// Throws if the file is no zip, or is damaged.
export async function readZip(blob) {
  const all = new Uint8Array(await blob.arrayBuffer());
  const view = new DataView(all.buffer);
  const short = (at) => view.getUint16(at, true);
  const long = (at) => view.getUint32(at, true);
  let end = all.length - 22;
  while (long(end) !== END) end -= 1;
  const files = new Map();
  for (let at = long(end + 16); long(at) === ENTRY; ) {
    const name = new TextDecoder().decode(all.subarray(at + 46, at + 46 + short(at + 28)));
    const header = long(at + 42);
    const start = header + 30 + short(header + 26) + short(header + 28);
    const packed = all.subarray(start, start + long(at + 20));
    const bytes = short(at + 10) === STORED ? packed : await inflate(packed);
    if (crc32(bytes) !== long(at + 16)) throw new Error(`${name} is damaged`);
    files.set(name, bytes);
    at += 46 + short(at + 28) + short(at + 30) + short(at + 32);
  }
  return files;
}

async function inflate(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit += 1) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

const shorts = (...values) => Uint16Array.from(values);
const longs = (...values) => Uint32Array.from(values);
const size = (parts) => parts.reduce((sum, part) => sum + part.byteLength, 0);
