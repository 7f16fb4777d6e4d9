// Thousands of small dots, written straight into pixels: a call to the canvas for each would cost several times as much.

export class Crowd {
  constructor() {
    this.canvas = document.createElement("canvas");
    this.pen = this.canvas.getContext("2d", { willReadFrequently: true });
    this.inks = new Map();
  }

  /** Starts an empty picture. A colour that the browser does not know is drawn as `usual`. */
  begin(width, height, usual) {
    if (this.image?.width !== width || this.image.height !== height || this.usual !== usual || this.inks.size > 2000) {
      Object.assign(this.canvas, { width, height });
      Object.assign(this, { usual, image: new ImageData(width, height) });
      this.pixels = new Uint32Array(this.image.data.buffer);
      this.inks.clear();
    }
    this.pixels.fill(0);
  }

  ink(colour) {
    if (!this.inks.has(colour)) {
      const { pen } = this;
      pen.clearRect(0, 0, 1, 1);
      pen.fillStyle = this.usual;
      Object.assign(pen, { fillStyle: colour }).fillRect(0, 0, 1, 1);
      this.inks.set(colour, new Uint32Array(pen.getImageData(0, 0, 1, 1).data.buffer)[0]);
    }
    return this.inks.get(colour);
  }

  add(x, y, radius, colour) {
    const { pixels, image: { width, height } } = this, ink = this.ink(colour);
    const size = Math.round(1.8 * radius), left = Math.round(x - size / 2), top = Math.round(y - size / 2);
    for (let row = Math.max(0, -top); row < size && top + row < height; row++) {
      const inset = Math.round(size / 2 - Math.sqrt((row + 0.5) * (size - row - 0.5))), line = (top + row) * width;
      const end = line + Math.min(width, left + size - inset);
      for (let at = line + Math.max(0, left + inset); at < end; at++) pixels[at] = ink;
    }
  }

  drawOn(pen) {
    this.pen.putImageData(this.image, 0, 0);
    pen.drawImage(this.canvas, 0, 0);
  }
}
