from engine.content.tables.catalog import Catalog, TableReader
from engine.content.tables.schema import AssetName, Range, RowOf
from engine.content.tables.table import Table, plain_rows

__all__ = ["AssetName", "Catalog", "Range", "RowOf", "Table", "TableReader", "plain_rows"]
