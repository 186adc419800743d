package io.gluepublisher.format.symlink;

import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.FormatTable;
import io.gluepublisher.format.GlueTable;
import io.gluepublisher.format.TableFormat;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.schema.rules.ReadPath;
import io.gluepublisher.source.export.FormatName;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.StorageFormat;
import io.gluepublisher.table.plan.CurrentTable;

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
  public StorageFormat storageFormat() {
    return StorageFormat.SYMLINK;
  }

  @Override
  public FormatTable open(FormatContext context, CurrentTable current) {
    return new GlueTable(
        context,
        current,
        this,
        new SymlinkLists(
            context, context.requireFolders(name()).tableFolder(), current.order().epoch()));
  }
}
