/** One export from start to end. Only this package knows the order of the steps. */
@NullMarked
package io.gluepublisher.operation.publish;

import org.jspecify.annotations.NullMarked;
