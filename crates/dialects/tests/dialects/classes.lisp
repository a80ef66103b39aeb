(in-package #:my-project)
#| A comment #| within a comment |# with a ( and a " |#
(defun skipped (x) `(,x ,@(list #\( #\" #\; 1/2) #.(run) #'car |odd ) name|))
#+(or) (define-shader-entity left-out () ())

(define-pool my-project)
(define-asset (my-project fog) shader #p"fog.glsl")

(define-shader-entity green (vertex-entity listener) ())

(define-class-shader (green :fragment-shader)
  "out vec4 color;
void main() { color = vec4(0, 1, 0, 1); }")

(define-shader-entity only-green (green) ()
  (:inhibit-shaders (shader-entity :fragment-shader)))

(define-shader-entity from-path (trial:vertex-entity) ())
(define-class-shader (from-path :fragment-shader)
  (pool-path 'my-project #p"red.frag"))

(define-shader-entity sectioned (vertex-entity) ()
  (:shader-file (my-project "sectioned.glsl")))

(trial:define-shader-pass GLOW (simple-post-effect-pass)
  ((glow-radius :initform 2.5f0 :initarg :radius :uniform T)
   (hue :initform (vec 1 0.5 0) :uniform "tint")
   (turn :initform (mat2 1 2 3 4) :uniform T)
   (sun-power :initform 3 :uniform "lights[1].power")
   (absent :initform (random 1.0) :uniform T)
   (tap-count :initform 4 :constant T)
   (soft :initform NIL :constant "IS_SOFT")
   plain))

(define-class-shader (glow :fragment-shader)
  "#include (my-project fog)
#define TWICE(x) \\
  (x + x)
struct Light { int power; vec3 colour; };
uniform Light lights[2];
uniform float glow_radius, weights[TAP_COUNT];
uniform vec3 tint;
uniform mat2 turn;
vec4 post_process(sampler2D picture, vec2 at) { return call_next_method() * TWICE(glow_radius) * fog; }")

(define-shader-pass wide-glow (glow)
  ((tap-count :initform 9))
  (:default-initargs :radius 8.0))

(define-shader-pass outline (per-object-pass) ())
(define-class-shader (outline :fragment-shader)
  "void main@after() { color.b = 1.0; }")
