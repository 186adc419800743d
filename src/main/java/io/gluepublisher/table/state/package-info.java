/** What the product stores in the catalog, and the rule that orders exports. */
@NullMarked
package io.gluepublisher.table.state;

import org.jspecify.annotations.NullMarked;
