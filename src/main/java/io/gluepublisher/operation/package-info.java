/** What every operation starts from: the run's context, and finding published tables. */
@NullMarked
package io.gluepublisher.operation;

import org.jspecify.annotations.NullMarked;
