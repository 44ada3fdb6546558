;; The loops in which planning spends its time, on two numbers at once. Each lane does the
;; operations of a plain loop, in the same order. Pointers are byte offsets into the host's memory.
;; After an edit, `deno task wasm` writes simd_binary.ts.
(module
  (import "host" "memory" (memory 0))

  ;; out = matrix·vector. The matrix lies in blocks of eight rows, each a column at a time, so four
  ;; pairs of rows are summed side by side.
  (func (export "project")
    (param $matrix i32) (param $vector i32) (param $vectorEnd i32) (param $out i32) (param $outEnd i32)
    (local $entry i32) (local $factor v128)
    (local $sum0 v128) (local $sum1 v128) (local $sum2 v128) (local $sum3 v128)
    (loop $blocks
      (local.set $sum0 (v128.const f64x2 0 0))
      (local.set $sum1 (v128.const f64x2 0 0))
      (local.set $sum2 (v128.const f64x2 0 0))
      (local.set $sum3 (v128.const f64x2 0 0))
      (local.set $entry (local.get $vector))
      (loop $columns
        (local.set $factor (v128.load64_splat (local.get $entry)))
        (local.set $sum0 (f64x2.add (local.get $sum0)
          (f64x2.mul (v128.load offset=0 (local.get $matrix)) (local.get $factor))))
        (local.set $sum1 (f64x2.add (local.get $sum1)
          (f64x2.mul (v128.load offset=16 (local.get $matrix)) (local.get $factor))))
        (local.set $sum2 (f64x2.add (local.get $sum2)
          (f64x2.mul (v128.load offset=32 (local.get $matrix)) (local.get $factor))))
        (local.set $sum3 (f64x2.add (local.get $sum3)
          (f64x2.mul (v128.load offset=48 (local.get $matrix)) (local.get $factor))))
        (local.set $matrix (i32.add (local.get $matrix) (i32.const 64)))
        (local.set $entry (i32.add (local.get $entry) (i32.const 8)))
        (br_if $columns (i32.lt_u (local.get $entry) (local.get $vectorEnd))))
      (v128.store offset=0 (local.get $out) (local.get $sum0))
      (v128.store offset=16 (local.get $out) (local.get $sum1))
      (v128.store offset=32 (local.get $out) (local.get $sum2))
      (v128.store offset=48 (local.get $out) (local.get $sum3))
      (local.set $out (i32.add (local.get $out) (i32.const 64)))
      (br_if $blocks (i32.lt_u (local.get $out) (local.get $outEnd)))))

  ;; out = out + beta·√variance, kept between low and high.
  (func (export "widen")
    (param $out i32) (param $outEnd i32) (param $variance i32)
    (param $beta f64) (param $low f64) (param $high f64)
    (local $widened v128)
    (loop $pairs
      (local.set $widened (f64x2.add (v128.load (local.get $out))
        (f64x2.mul (f64x2.splat (local.get $beta)) (f64x2.sqrt (v128.load (local.get $variance))))))
      (v128.store (local.get $out)
        (f64x2.pmin (f64x2.pmax (local.get $widened) (f64x2.splat (local.get $low)))
          (f64x2.splat (local.get $high))))
      (local.set $out (i32.add (local.get $out) (i32.const 16)))
      (local.set $variance (i32.add (local.get $variance) (i32.const 16)))
      (br_if $pairs (i32.lt_u (local.get $out) (local.get $outEnd)))))

  ;; One step of UCBVI, for two states at a time. The memory holds, in order:
  ;; - from 0, P̂·V for each action of the first two states, and then of the next two;
  ;; - from $lists, five lists of $listSize bytes, with an entry a state. Two are read: the means of
  ;;   V and of (V − laterCentre)² after the state's most tried action. Three are written: the new
  ;;   V, kept between least and most; (V − centre)²; and the first of the best actions;
  ;; - for each entry of P̂·V, again in twos: r̂, 1/√n, and the neglect.
  (func (export "greedy")
    (param $actions i32) (param $states i32) (param $lists i32) (param $listSize i32)
    (param $width f64) (param $c f64) (param $rewardLuck f64) (param $laterCentre f64)
    (param $centre f64) (param $least f64) (param $most f64)
    (local $future i32) (local $rowEnd i32) (local $terms i32) (local $at i32)
    (local $zeros v128) (local $ones v128) (local $widths v128) (local $mean v128) (local $luck v128)
    (local $action v128) (local $q v128) (local $best v128) (local $top v128)
    (local.set $terms (i32.add (local.get $lists) (i32.mul (local.get $listSize) (i32.const 5))))
    (local.set $ones (f64x2.splat (f64.const 1)))
    (local.set $widths (f64x2.splat (local.get $width)))
    (loop $twos
      ;; c·√(rewardLuck² + 9·variance)
      (local.set $mean (f64x2.sub (v128.load (local.get $lists)) (f64x2.splat (local.get $laterCentre))))
      (local.set $at (i32.add (local.get $lists) (local.get $listSize)))
      (local.set $luck (f64x2.mul (f64x2.splat (local.get $c)) (f64x2.sqrt (f64x2.add
        (f64x2.splat (f64.mul (local.get $rewardLuck) (local.get $rewardLuck)))
        (f64x2.mul (f64x2.splat (f64.const 9)) (f64x2.pmax (local.get $zeros)
          (f64x2.sub (v128.load (local.get $at)) (f64x2.mul (local.get $mean) (local.get $mean)))))))))
      (local.set $action (local.get $zeros))
      (local.set $best (local.get $zeros))
      (local.set $top (f64x2.splat (f64.const -inf)))
      (local.set $rowEnd (i32.add (local.get $future) (i32.shl (local.get $actions) (i32.const 4))))
      (loop $each
        ;; P̂·V + r̂ + max(width/√n, luck·neglect)
        (local.set $q (f64x2.add
          (f64x2.add (v128.load (local.get $future)) (v128.load offset=0 (local.get $terms)))
          (f64x2.pmax (f64x2.mul (local.get $widths) (v128.load offset=16 (local.get $terms)))
            (f64x2.mul (local.get $luck) (v128.load offset=32 (local.get $terms))))))
        (local.set $best (v128.bitselect (local.get $action) (local.get $best)
          (f64x2.gt (local.get $q) (local.get $top))))
        (local.set $top (f64x2.pmax (local.get $top) (local.get $q)))
        (local.set $action (f64x2.add (local.get $action) (local.get $ones)))
        (local.set $terms (i32.add (local.get $terms) (i32.const 48)))
        (local.set $future (i32.add (local.get $future) (i32.const 16)))
        (br_if $each (i32.lt_u (local.get $future) (local.get $rowEnd))))
      (local.set $top (f64x2.pmin (f64x2.pmax (local.get $top) (f64x2.splat (local.get $least)))
        (f64x2.splat (local.get $most))))
      (v128.store (local.tee $at (i32.add (local.get $at) (local.get $listSize))) (local.get $top))
      (local.set $top (f64x2.sub (local.get $top) (f64x2.splat (local.get $centre))))
      (v128.store (local.tee $at (i32.add (local.get $at) (local.get $listSize)))
        (f64x2.mul (local.get $top) (local.get $top)))
      (v128.store (i32.add (local.get $at) (local.get $listSize)) (local.get $best))
      (local.set $lists (i32.add (local.get $lists) (i32.const 16)))
      (local.set $states (i32.sub (local.get $states) (i32.const 2)))
      (br_if $twos (i32.gt_s (local.get $states) (i32.const 0))))))
