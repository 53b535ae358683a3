"""Validate a static STAC catalog and its COGs offline. Arguments: CATALOG_DIR SCHEMA_DIR."""

import json
import sys
from pathlib import Path

import pystac
from pystac.validation import JsonSchemaSTACValidator
from rio_cogeo.cogeo import cog_validate

root, schemas = map(Path, sys.argv[1:])
validator = JsonSchemaSTACValidator()
for schema in schemas.glob("*/**/*.json"):
    validator.schema_cache.setdefault(
        f"https://{schema.relative_to(schemas)}", json.loads(schema.read_text())
    )


def check(node: pystac.STACObject) -> None:
    path = Path(node.get_self_href())
    assert path.stat().st_size < 1_000_000, path
    document = json.loads(path.read_text())
    validator.validate_core(document, node.STAC_OBJECT_TYPE, document["stac_version"], str(path))
    for uri in document.get("stac_extensions", []) if schemas.exists() else []:
        assert uri in validator.schema_cache, uri
        validator.validate_extension(
            document, node.STAC_OBJECT_TYPE, document["stac_version"], uri, str(path)
        )
    for link in document["links"]:
        assert link["rel"] == "license" or (
            link["href"][0] == "." and (path.parent / link["href"]).is_file()
        ), link
    for asset in document.get("assets", {}).values():
        file = path.parent / asset["href"]
        assert file.stat().st_size == asset["file:size"], file
        if asset["type"] == pystac.MediaType.COG:
            valid, errors, warnings = cog_validate(file, strict=True, quiet=True)
            assert valid, (file, errors, warnings)


items = 0
for catalog, _, children in pystac.Catalog.from_file(root / "catalog.json").walk():
    check(catalog)
    for item in children:
        check(item)
        items += 1
assert items, "the catalog is empty"
