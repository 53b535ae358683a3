// This release of STAC Browser draws rasters in grey and ignores the render extension. Its hook for
// basemaps is the one place that hands out the map, so the colours and perimeters are added here.
import GeoJSON from "ol/format/GeoJSON.js";
import Group from "ol/layer/Group.js";
import VectorLayer from "ol/layer/Vector.js";
import VectorSource from "ol/source/Vector.js";

const value = ["band", 1];
const clear = [0, 0, 0, 0];

function colourExpression(render) {
  const listed = Object.entries(render.colormap).map(([stored, [r, g, b, a]]) => [Number(stored), [r, g, b, a / 255]]);
  return ["match", value, ...listed.flat(), clear];
}

// For the rasters that have a range rather than a colour for each value.
function rampExpression(render, dayOfBurn) {
  const [[low, high]] = render.rescale;
  const ramp = ["interpolate", ["linear"], value, low, "#ffffcc", (low + high) / 2, "#fd8d3c", high, "#800026"];
  return ["case", [">", value, 0], ramp, colourExpression(dayOfBurn)];
}

function perimeterLayer(asset) {
  return new VectorLayer({
    source: new VectorSource({ url: asset.getAbsoluteUrl(), format: new GeoJSON() }),
    style: { "stroke-color": "#222", "stroke-width": 1 },
    properties: { stac: asset },
    zIndex: 1,
  });
}

function dress(layer, group) {
  const asset = layer.get("stac");
  if (!asset?.isAsset() || !asset.isGeoTIFF()) {
    return;
  }
  const item = asset.getContext();
  const { renders } = item.properties;
  const render = renders[asset.getKey()];
  layer.setStyle({ color: render.colormap ? colourExpression(render) : rampExpression(render, renders.dob) });
  if (item.getAsset("perimeters")) {
    group.getLayers().push(perimeterLayer(item.getAsset("perimeters")));
  }
}

function watch(group) {
  const visit = (layer) => (layer instanceof Group ? watch(layer) : dress(layer, group));
  group.getLayers().forEach(visit);
  group.getLayers().on("add", (event) => visit(event.element));
}

export default function configureBasemap() {
  return [
    {
      is: "XYZ",
      title: "OpenStreetMap",
      url: "https://tile.openstreetmap.org/{z}/{x}/{y}.png",
      attributions: '&copy; <a href="https://www.openstreetmap.org/copyright" target="_blank">OpenStreetMap</a> contributors.',
      projection: "EPSG:3857",
      layerCreated(layer, _source, map) {
        watch(map.getLayerGroup());
        return layer;
      },
    },
  ];
}
