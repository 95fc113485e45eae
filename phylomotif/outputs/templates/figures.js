// Showing the figures that Matplotlib drew, each with buttons that save it as SVG or PNG.

/** A saved PNG has this many pixels for each pixel of the figure on screen. */
const PNG_SCALE = 3;

async function figureElement(name) {
  const [caption, compressedSvg] = data.pictures[name];
  const svgUrl = URL.createObjectURL(new Blob([await decompress(compressedSvg)], { type: "image/svg+xml" }));
  const image = element("img", { src: svgUrl, alt: caption });

  function pngUrl() {
    const width = PNG_SCALE * image.naturalWidth;
    const height = PNG_SCALE * image.naturalHeight;
    const canvas = element("canvas", { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    return canvas.toDataURL();
  }

  const buttons = Object.entries({ svg: () => svgUrl, png: pngUrl }).flatMap(([extension, makeUrl]) => {
    const onclick = () => element("a", { href: makeUrl(), download: `${name}.${extension}` }).click();
    return [" ", element("button", { onclick }, extension.toUpperCase())];
  });
  return element("figure", {}, image, element("figcaption", {}, caption, buttons));
}
