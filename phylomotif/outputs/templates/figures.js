// The vector figures, each with buttons that save it.
async function picture(name) {
  const [caption, packed] = data.pictures[name];
  const src = URL.createObjectURL(new Blob([await inflated(packed)], { type: "image/svg+xml" }));
  const image = element("img", { src, alt: caption });

  function asPng() {
    const [width, height] = [3 * image.naturalWidth, 3 * image.naturalHeight];
    const canvas = element("canvas", { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    return canvas.toDataURL();
  }

  const buttons = Object.entries({ svg: () => src, png: asPng }).flatMap(([ending, address]) => {
    const onclick = () => element("a", { href: address(), download: `${name}.${ending}` }).click();
    return [" ", element("button", { onclick }, ending.toUpperCase())];
  });
  return element("figure", {}, image, element("figcaption", {}, caption, buttons));
}
