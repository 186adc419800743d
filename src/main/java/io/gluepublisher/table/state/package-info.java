/**
 * What the product stores in the catalog, and the rule that orders exports. Each document is one of
 * these records, as {@code StateCodec} binds it to JSON; {@code StoredFormatTest} has an example of
 * each. A document that is damaged, or of a higher version, makes its table {@code
 * TABLE_NOT_OWNED}, but a lost undo record only ends the history there.
 */
@NullMarked
package io.gluepublisher.table.state;

import org.jspecify.annotations.NullMarked;
