(eval-when (:compile-toplevel :execute)
  (progn (define-pool art :base "")
         (define-asset (art fog) shader #p"fog.glsl")))
#-(and sbcl (not windows)) (defclass mixin (entity) ((size :initform #x10 :initarg :size)))

(define-shader-pass plain (post-effect-pass mixin)
  ((source :port-type input :uniform "picture")
   (size :constant T)
   (style :initform 'soft :constant T)
   (scale :initform "(1.0 / 3.0)" :constant "SCALE")
   (view :initform (meye 3) :uniform T)
   (wide :initform (matn 2 3 '(1 2 3 4 5 6)) :uniform T)
   (cell :initform (ivec2 1 -2) :uniform T)
   (weights :initform #(1/4 0.5 2.5d-1) :uniform T)
   (last-weight :initform 1f0 :uniform "weights[2]")
   (on :initform T :uniform T))
  (:buffers (art fog) (trial standard-environment-information)))
(define-class-shader (plain :fragment-shader 1)
  "#include \"data/shared.glsl\"
uniform sampler2D picture;
uniform mat3 view;
uniform mat3x2 wide;
uniform ivec2 cell;
uniform float weights[3];
uniform bool on;
out vec4 color;"
  (gl-source (asset 'art 'fog))
  "void main() { color = texture(picture, uv) * twice(SCALE * SIZE) + fog; }")

(define-shader-pass counting (compute-pass) ())
(define-class-shader (counting :compute-shader)
  "layout(local_size_x = 8) in;
layout(std430) buffer Counts { int counts[]; };
layout(rgba32f) uniform image2D target;
void main() { counts[gl_GlobalInvocationID.x]++; }")

(define-shader-pass lit (plain counting) ()
  (:default-initargs :size 4))
(define-class-shader (lit :fragment-shader)
  #p"data/shared.glsl"
  "void main@around() { if (on) call_next_method(); }")
