package io.gluepublisher.format.symlink;

import io.gluepublisher.catalog.CatalogTable;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.export.FormatName;
import io.gluepublisher.format.GluePartitionedTable;
import io.gluepublisher.format.OpenTable;
import io.gluepublisher.format.StoredGlueTable;
import io.gluepublisher.format.StoredTable;
import io.gluepublisher.format.TableFormat;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.plan.CurrentTable;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.ReadPath;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.storage.S3Uri;

/** A symlink table points at lists of exactly its files. */
public final class SymlinkFormat implements TableFormat {
  @Override
  public FormatName name() {
    return new FormatName("symlink");
  }

  @Override
  public ReadPath readPath() {
    return ReadPath.SYMLINK;
  }

  @Override
  public ScanOptions scanOptions() {
    return new ScanOptions(false, false);
  }

  @Override
  public boolean recognizes(CatalogTable table) {
    return table.definition().storage().format().isSymlink();
  }

  @Override
  public OpenTable open(
      PublishContext context, TableRequest request, CurrentTable current, Findings findings) {
    SymlinkLists lists = new SymlinkLists(context.storage(), request, current.history(), findings);
    return new GluePartitionedTable(context, request, current, name(), lists, findings);
  }

  @Override
  public StoredTable stored(PublishContext context, PublishedTable table) {
    S3Uri root =
        context
            .metadataFoldersOf(table.name(), table.definition())
            .orElseThrow(() -> TableFormats.needsMetadataLocation(name()))
            .tableFolder();
    return new StoredGlueTable(context, table, new StoredLists(context, table, root));
  }
}
