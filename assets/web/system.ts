// The system calls that C's library brings along. Only its last words, when memory has run out, reach them.

function giveUp(): never {
  throw new WebAssembly.RuntimeError("there is not enough memory for this in a browser");
}

export { giveUp as fd_close, giveUp as fd_seek, giveUp as fd_write };
