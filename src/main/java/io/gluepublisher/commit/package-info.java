/** The transaction that every change to a table goes through. */
@NullMarked
package io.gluepublisher.commit;

import org.jspecify.annotations.NullMarked;
