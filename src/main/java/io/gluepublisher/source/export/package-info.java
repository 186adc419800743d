/** The model of an export, which is the same for every kind of manifest. */
@NullMarked
package io.gluepublisher.source.export;

import org.jspecify.annotations.NullMarked;
