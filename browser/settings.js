// STAC Browser's settings: its own defaults, with these changes.
module.exports = {
  ...require("./config.js"),
  catalogTitle: "Burned area at 20 m",
  catalogUrl: globalThis.location ? `${globalThis.location.origin}/` : "/",
  allowExternalAccess: false,
  pathPrefix: "/browser/",
  historyMode: "hash",
  maxEntriesPerPage: 200,
  socialSharing: [],

  // Hands the stored values to the style unchanged. Nodata is moved out of the way,
  // because unobserved pixels (-1) must be drawn.
  getMapSourceOptions(type, options) {
    if (type.name !== "GeoTIFF") {
      return options;
    }
    const sources = options.sources.map(({ url }) => ({ url, nodata: -32768 }));
    return { ...options, sources, normalize: false, interpolate: false, convertToRGB: false };
  },
};
