/**
 * What each engine does with each trait of an export, and so what a publish cures, refuses or warns
 * of.
 */
@NullMarked
package io.gluepublisher.schema.rules;

import org.jspecify.annotations.NullMarked;
