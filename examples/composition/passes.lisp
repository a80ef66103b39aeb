;;; Two effects, and a class that is both.
;;;   fragloom render passes.lisp --class poster -i photo.png -o poster.png -D LEVELS=3
;;;   fragloom explain passes.lisp --class poster

(define-shader-pass banded (simple-post-effect-pass)
  ((levels :initform 4 :constant T)))

(define-class-shader (banded :fragment-shader)
  "vec4 post_process(sampler2D picture, vec2 at) {
    return round(call_next_method() * float(LEVELS - 1)) / float(LEVELS - 1);
}")

(define-shader-pass tinted (simple-post-effect-pass)
  ((tint-colour :initform (vec 1.0 0.8 0.6) :uniform T)))

(define-class-shader (tinted :fragment-shader)
  "uniform vec3 tint_colour;

void main@after() {
    color.rgb *= tint_colour;
}")

(define-shader-pass poster (tinted banded) ())
