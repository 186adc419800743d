package io.gluepublisher.format;

import io.gluepublisher.catalog.CatalogTable;
import io.gluepublisher.catalog.TableName;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.plan.CurrentTable;
import io.gluepublisher.plan.FormatRules;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.state.PublishedTable;
import java.util.Map;

/** One way for a table to point at its files. All that differs by format is behind this. */
public interface TableFormat extends FormatRules {
  ScanOptions scanOptions();

  /** Whether a table that has lost its state is of this format. */
  default boolean recognizes(CatalogTable table) {
    return false;
  }

  /** The product's parameters, if Glue has lost them and the format keeps a copy. */
  default Map<String, String> recoverParameters(
      PublishContext context, TableName name, CatalogTable table) {
    return Map.of();
  }

  /** Whether a conversion to another format would lose earlier exports. */
  default boolean keepsHistory() {
    return false;
  }

  /** Reads what the format needs to know of a table's schema. */
  OpenTable open(
      PublishContext context, TableRequest request, CurrentTable current, Findings findings);

  /** A published table of this format, apart from any export. */
  StoredTable stored(PublishContext context, PublishedTable table);
}
